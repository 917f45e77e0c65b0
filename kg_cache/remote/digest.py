"""Short, stable identifiers."""

from hashlib import blake2b


def compute_digest(*parts: str) -> str:
    """Return 16 hexadecimal digits. Stored graph keys and blank node ids depend on this exact function."""
    return blake2b("\n".join(parts).encode(), digest_size=8).hexdigest()

"""Format text for display."""

DEFAULT_MAX_LENGTH = 600


def truncate_text(text: str, max_length: int = DEFAULT_MAX_LENGTH) -> str:
    """Return at most `max_length` characters, the last of which is an ellipsis if `text` was longer."""
    return text if len(text) <= max_length else text[: max_length - 1].rstrip() + "…"


def format_count(count: int, noun: str) -> str:
    """Return "1 topic" or "1,200 topics". `noun` must have a regular plural."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_sentence(message: object) -> str:
    """Capitalize `message`, which may be an exception, and end it with one full stop."""
    text = str(message).rstrip(".")
    return f"{text[:1].upper()}{text[1:]}."

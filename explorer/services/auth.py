"""Who sends a request, and the operator's secret."""

import os
import secrets
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import NamedTemporaryFile

from explorer.domain.errors import PermissionDeniedError
from kg_cache import TopicTrailError

OPERATOR_KEY_FILE_NAME = "operator.key"
MIN_OPERATOR_KEY_LENGTH = 16


@dataclass(frozen=True)
class Principal:
    """The sender of a request. A visitor owns the sessions that they start."""

    visitor_id: str  # a digest of the visitor cookie, so that a copy of the database grants no access
    is_operator: bool = False  # presented the operator key
    participant_key: str = ""  # a digest of the cookie that is set at consent
    can_explore: bool = True  # may use the explorer outside a study task
    is_local: bool = True  # uses a loopback server, and may therefore manage graph files

    def require_operator(self) -> None:
        if not self.is_operator:
            raise PermissionDeniedError("only the operator can do this; open the operator's link that `serve` prints")

    def require_explorer(self) -> None:
        if not self.can_explore:
            raise PermissionDeniedError("this server is running a study; open the link that you were given")

    def require_local(self) -> None:
        if not self.is_local:
            raise PermissionDeniedError("this server accepts session files only; open graph files on your own machine")


def compute_digest(*parts: str) -> str:
    """Return the hexadecimal SHA-256 of the space-joined `parts`."""
    return sha256(" ".join(parts).encode()).hexdigest()


def is_same_secret(candidate: str, secret: str) -> bool:
    """Compare in constant time."""
    return secrets.compare_digest(candidate.encode(), secret.encode())


def load_operator_key(data_directory: Path) -> str:
    """Return the operator key, creating it on first use. Of concurrent creators, the first one wins."""
    path = data_directory / OPERATOR_KEY_FILE_NAME
    if not path.exists():
        with NamedTemporaryFile("w", dir=data_directory) as temporary_file, suppress(FileExistsError):
            print(secrets.token_urlsafe(24), file=temporary_file, flush=True)
            os.link(temporary_file.name, path)
    operator_key = path.read_text().strip()
    if len(operator_key) < MIN_OPERATOR_KEY_LENGTH:
        raise TopicTrailError(
            f"{path} holds {len(operator_key)} characters, and a key needs at least {MIN_OPERATOR_KEY_LENGTH}; "
            "delete the file to generate a new key"
        )
    return operator_key

"""The operator's contact, which Wikimedia requires in the User-Agent header for its normal rate limit."""

import re
from dataclasses import dataclass
from pathlib import Path

from kg_cache.errors import GraphError
from kg_cache.storage.filesystem import write_atomically

FILE_NAME = "contact.txt"
MAX_CONTACT_LENGTH = 200
CONTACT_PATTERN = re.compile(r"[\w.%+'-]+@[\w-]+(\.[\w-]+)+|https?://[\w-]+(\.[\w-]+)+[!-'*-~]*", re.ASCII)


@dataclass(frozen=True)
class ContactStore:
    """The contact from the settings, or else the one entered on the page, which all processes read from a file."""

    data_directory: Path
    configured_contact: str

    def get_contact(self) -> str | None:
        """Return the contact: empty if the operator declined to give one, and None if not asked yet."""
        if self.configured_contact:
            return self.configured_contact
        try:
            contact = (self.data_directory / FILE_NAME).read_text("ascii", errors="replace").strip()
        except OSError:
            return None
        return contact if not contact or CONTACT_PATTERN.fullmatch(contact) else None

    def set_contact(self, contact: str) -> None:
        """Store `contact`, which is an e-mail address, a URL or empty.

        Raises:
            GraphError: If it is anything else, or the file cannot be written.
        """
        contact = contact.strip()
        if len(contact) > MAX_CONTACT_LENGTH or (contact and not CONTACT_PATTERN.fullmatch(contact)):
            raise GraphError(
                f"the contact must be an e-mail address or an http(s) URL of at most {MAX_CONTACT_LENGTH} ASCII"
                " characters, such as you@example.org"
            )
        try:
            write_atomically(self.data_directory / FILE_NAME, f"{contact}\n".encode())
        except OSError as error:
            raise GraphError(f"{FILE_NAME} in the data directory cannot be written: {error.strerror}") from error

"""Access to an explorer that a notebook shows in a frame: the URL has a secret token, which a cookie then repeats."""

from dataclasses import dataclass
from http import HTTPStatus

from flask import Response, abort, request

from explorer.services.auth import Principal, compute_digest, is_same_secret


def build_embedded_principal(operator_key: str) -> Principal:
    """Return the owner of the sessions of every notebook that uses this data directory."""
    return Principal(compute_digest(operator_key, "notebook"))


@dataclass(frozen=True)
class EmbeddingAccess:
    token: str

    def require_token(self) -> None:
        """Abort the current request unless it presents the token."""
        candidates = request.args.get("token", ""), *(request.cookies.get(name, "") for name in self._cookie_names)
        if not any(is_same_secret(candidate, self.token) for candidate in candidates):
            abort(HTTPStatus.FORBIDDEN, "This explorer belongs to a notebook. Run its cell again.")

    def set_cookies(self, response: Response) -> None:
        """Safari accepts only the first cookie, and a frame within another site's page only the second."""
        if is_same_secret(request.args.get("token", ""), self.token):
            same_site_name, cross_site_name = self._cookie_names
            response.set_cookie(same_site_name, self.token, httponly=True, samesite="Lax")
            response.set_cookie(
                cross_site_name, self.token, httponly=True, samesite="None", secure=True, partitioned=True
            )

    @property
    def _cookie_names(self) -> tuple[str, str]:
        """The names differ between explorers, because all ports of a host share its cookies."""
        name = f"topictrail-{compute_digest(self.token)[:8]}"
        return name, f"{name}-frame"

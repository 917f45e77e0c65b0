"""Send one HTTP request on a kept-alive connection, within a deadline and a size limit."""

import os
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from urllib.parse import urlencode, urljoin, urlsplit

import requests
import urllib3

from kg_cache.remote.threads import start_daemon_thread

MAX_RESPONSE_BYTES = 32 * 2**20
CHUNK_BYTES = 2**16
# Edge caches store only GET responses, but servers reject URLs of about 8 KB.
MAX_URL_LENGTH = 7500
MAX_REDIRECTS = 5


@dataclass(frozen=True)
class HttpRequest:
    """A GET request, or a POST request if `parameters` do not fit in the URL."""

    url: str
    parameters: Mapping[str, object]
    headers: Mapping[str, str]


@dataclass(frozen=True)
class HttpResponse:
    status: int
    headers: Mapping[str, str]
    text: str
    is_truncated: bool = False  # the connection broke before the end of the body


class HttpTransport:
    """A thread-safe connection pool."""

    def __init__(self) -> None:
        # By process id: a forked worker must not write to its parent's sockets.
        self._sessions: dict[int, requests.Session] = defaultdict(requests.Session)

    def send_request(self, request: HttpRequest, deadline: float) -> HttpResponse:
        """Send `request`, follow redirects, and return the response whatever its status.

        Raises:
            TimeoutError: At `deadline`, a Unix time.
            OSError: If no response arrives, or it exceeds `MAX_RESPONSE_BYTES`.
        """
        # A socket timeout covers neither name resolution nor a body that arrives slowly.
        future = start_daemon_thread(lambda: self._follow_redirects(request, deadline))
        return future.result(max(deadline - time.time(), 0))

    def _follow_redirects(self, request: HttpRequest, deadline: float) -> HttpResponse:
        for _ in range(MAX_REDIRECTS + 1):
            with self._open_response(request, deadline) as response:
                if not response.is_redirect:
                    return _read_response(response, deadline)
                request = _redirect_request(request, response)
        raise OSError(f"more than {MAX_REDIRECTS} redirects")

    def _open_response(self, request: HttpRequest, deadline: float, is_retry: bool = False) -> requests.Response:
        encoded_parameters = urlencode(request.parameters, doseq=True)
        use_post = len(request.url) + len(encoded_parameters) > MAX_URL_LENGTH
        content_type = {"Content-Type": "application/x-www-form-urlencoded"} if use_post else {}
        try:
            return self._sessions[os.getpid()].request(
                "POST" if use_post else "GET",
                request.url,
                params=None if use_post else encoded_parameters,
                data=encoded_parameters if use_post else None,
                headers={**request.headers, **content_type, "Accept-Encoding": "gzip"},
                timeout=max(deadline - time.time(), 0) + 1,
                auth=lambda prepared: prepared,  # otherwise requests would add credentials from ~/.netrc
                allow_redirects=False,
                stream=True,
            )
        except requests.RequestException as error:
            # The server may close an idle connection just as it is reused.
            if not is_retry and error.args and isinstance(error.args[0], urllib3.exceptions.ProtocolError):
                return self._open_response(request, deadline, is_retry=True)
            raise OSError(_describe_root_cause(error)) from None


def _redirect_request(request: HttpRequest, response: requests.Response) -> HttpRequest:
    """Unlike the redirect handling of requests, keep the parameters of a POST. Credentials stay with their host."""
    url = urljoin(response.url, response.headers["Location"])
    old_parts, new_parts = urlsplit(request.url), urlsplit(url)
    if new_parts.scheme not in (old_parts.scheme, "https"):
        raise OSError(f"it redirects from {old_parts.scheme} to another scheme")
    is_same_host = old_parts.netloc == new_parts.netloc
    headers = {name: value for name, value in request.headers.items() if name != "Authorization" or is_same_host}
    has_parameters = response.status_code == 303 or (response.request.method == "GET" and new_parts.query)
    return replace(request, url=url, headers=headers, parameters={} if has_parameters else request.parameters)


def _read_response(response: requests.Response, deadline: float) -> HttpResponse:
    body, is_truncated = bytearray(), False
    try:
        while chunk := response.raw.read1(CHUNK_BYTES, decode_content=True):
            body += chunk
            if time.time() > deadline:
                raise TimeoutError
            if len(body) > MAX_RESPONSE_BYTES:
                raise OSError(f"the response exceeds the limit of {MAX_RESPONSE_BYTES >> 20} MB")
    except urllib3.exceptions.HTTPError:
        is_truncated = True
    return HttpResponse(response.status_code, response.headers, body.decode(errors="replace"), is_truncated)


def _describe_root_cause(error: BaseException) -> str:
    """Describe the innermost exception. The outer ones quote the URL, which may contain a secret."""
    while cause := error.__cause__ or error.__context__:
        error = cause
    return getattr(error, "strerror", None) or type(error).__name__

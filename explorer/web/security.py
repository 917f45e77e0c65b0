"""Request hooks that identify and limit the sender. They run for every route, including Dash's callbacks."""

import secrets
from dataclasses import dataclass
from http import HTTPStatus

from flask import Flask, Response, abort, current_app, g, redirect, request
from flask.typing import ResponseReturnValue
from limits import RateLimitItemPerSecond
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from werkzeug.exceptions import RequestEntityTooLarge
from werkzeug.wrappers import Response as BaseResponse

from explorer.services.auth import Principal, compute_digest, is_same_secret
from explorer.web.embedding import EmbeddingAccess, build_embedded_principal

VISITOR_COOKIE = "topictrail-visitor"
OPERATOR_COOKIE = "topictrail-operator"
PARTICIPANT_COOKIE = "topictrail-participant"
COOKIE_MAX_AGE_SECONDS = 400 * 24 * 3600  # the maximum that browsers allow
MAX_REQUEST_BYTES = 256_000
API_PATH = "/api/"
RATE_LIMIT = RateLimitItemPerSecond(300, multiples=10)  # of POST and API requests, per browser and process
CONTENT_SECURITY_POLICY = "connect-src 'self'; object-src 'none'; base-uri 'none'"
NO_FRAMING_POLICY = "; frame-ancestors 'none'"
LOCAL_IMAGES_POLICY = "; img-src 'self' data: blob:"
SECURITY_HEADERS = {"Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff"}
# On a server that runs a study, only the operator can request other paths.
STUDY_PATHS = ("/study", "/actions", "/search", "/assets/", "/_dash-")


@dataclass(frozen=True)
class SecurityPolicy:
    operator_key: str
    trusted_hosts: list[str]
    public_origin: str  # empty for a local server
    has_study: bool
    allows_study_images: bool  # participants' browsers may load images from other hosts
    embedding: EmbeddingAccess | None = None  # if a notebook runs the server


def get_current_principal() -> Principal:
    principal: Principal = g.principal
    return principal


def set_cookie(response: BaseResponse, name: str, value: str) -> None:
    is_secure = current_app.config["SESSION_COOKIE_SECURE"]
    response.set_cookie(name, value, COOKIE_MAX_AGE_SECONDS, httponly=True, samesite="Lax", secure=is_secure)


def install_security_hooks(server: Flask, policy: SecurityPolicy) -> None:
    server.config.update(
        # Prevents DNS rebinding: another site can point its host name at this machine, but requests keep that name.
        TRUSTED_HOSTS=policy.trusted_hosts,
        MAX_CONTENT_LENGTH=MAX_REQUEST_BYTES,
        SESSION_COOKIE_SECURE=policy.public_origin.startswith("https:"),
    )
    rate_limiter = FixedWindowRateLimiter(MemoryStorage())

    @server.before_request
    def authorize_request() -> ResponseReturnValue | None:
        own_origin = request.host_url.rstrip("/")
        if request.headers.get("Origin", own_origin) not in (own_origin, policy.public_origin or own_origin):
            abort(HTTPStatus.FORBIDDEN, "Requests from other sites are not accepted.")
        g.visitor_cookie = request.cookies.get(VISITOR_COOKIE) or secrets.token_urlsafe(24)
        if policy.embedding:
            policy.embedding.require_token()
        g.principal = principal = _identify_principal(policy, g.visitor_cookie)
        sender, is_api = principal.participant_key or principal.visitor_id, request.path.startswith(API_PATH)
        if is_api and VISITOR_COOKIE not in request.cookies:
            sender = str(request.remote_addr)  # a program that keeps no cookies is a new visitor each time
        if (request.method == "POST" or is_api) and not rate_limiter.hit(RATE_LIMIT, sender):
            limit = f"{RATE_LIMIT.amount} requests in {RATE_LIMIT.multiples} seconds"
            abort(HTTPStatus.TOO_MANY_REQUESTS, f"The limit is {limit}. Wait, and try again.")
        if "key" in request.args:
            return _sign_in_operator(policy, request.args["key"])
        if not principal.can_explore and request.path == "/":
            return redirect(request.full_path.replace("/", "/study", 1))
        if not principal.can_explore and not request.path.startswith(STUDY_PATHS):
            abort(HTTPStatus.FORBIDDEN, "This server is running a study. Open the link that you were given.")
        return None

    @server.errorhandler(RecursionError)
    def reject_deep_nesting(_error: RecursionError) -> ResponseReturnValue:
        return "This request nests too deeply.", HTTPStatus.BAD_REQUEST

    @server.errorhandler(RequestEntityTooLarge)
    def reject_large_request(_error: RequestEntityTooLarge) -> ResponseReturnValue:
        problem = f"the request is larger than the limit of {(request.max_content_length or 0) // 1000:,} kB"
        return {"problem": problem}, HTTPStatus.REQUEST_ENTITY_TOO_LARGE

    @server.after_request
    def add_cookie_and_headers(response: Response) -> Response:
        can_explore = "principal" in g and get_current_principal().can_explore
        if policy.embedding:
            policy.embedding.set_cookies(response)
        elif can_explore and (VISITOR_COOKIE not in request.cookies or response.mimetype == "text/html"):
            set_cookie(response, VISITOR_COOKIE, g.visitor_cookie)  # each page load renews its expiry
        image_policy = "" if can_explore or policy.allows_study_images else LOCAL_IMAGES_POLICY
        content_policy = CONTENT_SECURITY_POLICY + ("" if policy.embedding else NO_FRAMING_POLICY) + image_policy
        response.headers.update(SECURITY_HEADERS | {"Content-Security-Policy": content_policy})
        return response


def _identify_principal(policy: SecurityPolicy, visitor_cookie: str) -> Principal:
    if policy.embedding:
        return build_embedded_principal(policy.operator_key)
    is_operator = is_same_secret(request.cookies.get(OPERATOR_COOKIE, ""), policy.operator_key)
    participant_cookie = request.cookies.get(PARTICIPANT_COOKIE)
    return Principal(
        visitor_id=compute_digest(visitor_cookie),
        is_operator=is_operator,
        participant_key=compute_digest(participant_cookie) if participant_cookie else "",
        can_explore=is_operator or not policy.has_study,
        is_local=not policy.public_origin,
    )


def _sign_in_operator(policy: SecurityPolicy, presented_key: str) -> BaseResponse:
    if not is_same_secret(presented_key, policy.operator_key):
        abort(HTTPStatus.FORBIDDEN, "This is not the operator's key.")
    response = redirect("/operator" if policy.has_study else "/")  # removes the key from the address bar
    set_cookie(response, OPERATOR_COOKIE, policy.operator_key)
    return response

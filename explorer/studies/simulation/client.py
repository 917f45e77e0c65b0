"""An HTTP client that sends the same requests to the action endpoint as the page."""

import secrets
from dataclasses import dataclass, field

import requests

from explorer.services.topic_result import TopicSummary
from explorer.web.actions import ACTIONS_PATH, RESPONSE_ADAPTER
from explorer.web.responses import ActionResponse, SessionStatus

TIMEOUT_SECONDS = 60


@dataclass
class ApiClient:
    url: str
    http: requests.Session = field(default_factory=requests.Session)
    response: ActionResponse = field(default_factory=ActionResponse)  # the latest
    # These two come from the latest response that named a screen, so a rejected request leaves them unchanged.
    session: SessionStatus | None = None
    topic: TopicSummary | None = None

    def send(self, **fields: object) -> ActionResponse:
        """Post a `PageRequest` with `fields`. By default it refers to the current session, topic and list."""
        body: dict[str, object] = {"idempotency_key": secrets.token_hex(16)}
        if self.session:
            body |= {"session_id": self.session.id, "topic_index": self.session.topic_index}
        if self.topic:
            body["impression_seq"] = self.topic.impression_seq
        http_response = self.http.post(self.url.rstrip("/") + ACTIONS_PATH, json=body | fields, timeout=TIMEOUT_SECONDS)
        http_response.raise_for_status()
        self.response = RESPONSE_ADAPTER.validate_json(http_response.content)
        if self.response.screen:
            self.session, self.topic = self.response.session, self.response.topic
        return self.response

    def forget_session(self) -> None:
        """Reset the client as a page load does."""
        self.session = self.topic = None

    def get_suggested_entities(self) -> list[str]:
        return [suggestion.entity for suggestion in self.topic.suggestions] if self.topic else []

    def get_notice_text(self) -> str:
        return self.response.notice.text if self.response.notice else ""

"""Drive `SessionService` as a browser tab does, without HTTP."""

from dataclasses import replace
from uuid import uuid4

from explorer.services.auth import Principal
from explorer.services.requests import ActionRequest, SessionCommand
from explorer.services.sessions import open_session_service
from kg_cache.starter import build_iri

OWNER = Principal("owner")
ALL_RANKS = tuple(range(1, 21))
TOM_HANKS = build_iri("Tom Hanks")


def create_service(sources, data_directory, **options):
    return replace(open_session_service(sources, data_directory), **options)


class Tab:
    """Starts a session on `core`, or opens `session_id`. `result` is the latest `TopicResult`."""

    def __init__(self, service, core=TOM_HANKS, session_id=None, principal=OWNER, graph_key=None, idempotency_key=None):
        self.service, self.principal = service, principal
        jump = {"kind": "jump", "entity": core}
        start = ActionRequest(idempotency_key=idempotency_key or uuid4().hex, graph_key=graph_key, action=jump)
        self.session_id = session_id or service.start_session(principal, start)
        self.send(ActionRequest(idempotency_key="open"))

    @property
    def suggested(self):
        return [suggestion.entity.id for suggestion in self.result.ranking.suggestions]

    @property
    def stored(self):
        return self.service.store.read_session(self.session_id)

    @property
    def topics(self):
        return self.stored.to_exported_session().topics

    @property
    def event_kinds(self):
        return [event.body.kind for event in self.stored.events]

    def build_request(self, kind=None, seen_ranks=ALL_RANKS, topic_index=None, refresh=False, **fields):
        return ActionRequest(
            idempotency_key=uuid4().hex,
            action=kind and {"kind": kind, **fields},
            topic_index=self.result.topic.index if topic_index is None else topic_index,
            impression_seq=self.result.topic.latest_impression_seq,
            seen_ranks=seen_ranks,
            refresh=refresh,
        )

    def send(self, request):
        stored = self.service.apply_action(self.principal, self.session_id, request)
        read_only = stored.id != self.session_id
        self.result = self.service.rank_and_log_impression(self.principal, stored, request, read_only)

    def send_action(self, kind, **fields):
        self.send(self.build_request(kind, **fields))

    def send_command(self, kind, **fields):
        return self.service.apply_command(
            self.principal, SessionCommand(kind=kind, session_id=self.session_id, **fields)
        )

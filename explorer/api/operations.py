"""The operations of the JSON API. Each one's docstring and annotations become its OpenAPI description."""

import secrets
from dataclasses import dataclass

from explorer.api import schemas
from explorer.domain.events import MAX_IMPRESSION_SIZE, OpenTopicAction
from explorer.services.auth import Principal
from explorer.services.ranking import take_ranking_turn
from explorer.services.requests import ActionRequest, SessionCommand
from explorer.services.sessions import SessionService
from explorer.storage.event_store import StoredSession
from recommender.ranking.pipeline import rank_request
from recommender.ranking.request import Request

MAX_FACTS = 200


@dataclass(frozen=True)
class Operations:
    service: SessionService
    principal: Principal

    def list_graphs(self, _fields: schemas.NoInput) -> schemas.GraphList:
        """List the graphs that the server offers."""
        sources = self.service.graphs.sources.values()
        return schemas.GraphList(
            graphs=[schemas.GraphInfo.model_validate(source, from_attributes=True) for source in sources]
        )

    def search_entities(self, fields: schemas.SearchInput) -> schemas.SearchResults:
        """Find entities by name or id."""
        source = self.service.graphs.get_source(fields.graph)
        result = source.search_with_notice(fields.query, fields.language, fields.limit)
        entities = list(map(schemas.EntityInfo.from_entity, result.entities))
        return schemas.SearchResults(entities=entities, notice=result.notice)

    def get_entity(self, fields: schemas.EntityInput) -> schemas.EntityDetails:
        """Describe an entity, with its literal facts."""
        source = self.service.graphs.get_source(fields.graph)
        graph = source.get_neighbourhood_graph(fields.entity, (), fields.language)
        node = graph.get_node(fields.entity)
        facts = [
            schemas.Fact(relation=schemas.RelationInfo.from_relation(relation), value=value)
            for relation, value in graph.get_literal_facts(node, fields.language, MAX_FACTS)
        ]
        entity = schemas.EntityInfo.from_entity(graph.get_entity(node, fields.language))
        return schemas.EntityDetails(entity=entity, facts=facts)

    def list_neighbours(self, fields: schemas.NeighboursInput) -> schemas.NeighbourPage:
        """List an entity's neighbours, the most notable first."""
        is_incoming = fields.direction == "in" if fields.direction else None
        result = self.service.graphs.get_source(fields.graph).search_neighbours(
            fields.entity, fields.query, fields.relation, is_incoming, fields.language, fields.offset + fields.limit
        )
        neighbours = [
            schemas.Neighbour(
                entity=schemas.EntityInfo.from_entity(match.entity),
                relation=schemas.RelationInfo.from_relation(match.relation),
            )
            for match in result.matches[fields.offset :]
        ]
        return schemas.NeighbourPage(neighbours=neighbours, has_more=result.has_more, notice=result.notice)

    def recommend_entities(self, fields: schemas.RecommendInput) -> schemas.Recommendation:
        """Return the Top-K for a session that the caller keeps. Nothing is stored."""
        source = self.service.graphs.get_source(fields.graph or fields.session.settings.graph)
        request = Request.from_session(fields.session.with_settings(k=fields.k or fields.session.settings.k), source)
        with take_ranking_turn():
            suggestions = rank_request(self.service.models.get_model(source).ranker, request).suggestions
        return schemas.Recommendation(suggestions=list(map(schemas.SuggestionInfo.from_suggestion, suggestions)))

    def list_sessions(self, fields: schemas.PageInput) -> schemas.SessionPage:
        """List the caller's stored sessions."""
        sessions = [
            schemas.SessionInfo(
                id=stored.id, title=stored.title, graph=stored.settings.graph, started_at=stored.started_at
            )
            for stored in self.service.store.list_sessions(self.principal.visitor_id, fields.offset, fields.limit)
        ]
        return schemas.SessionPage(sessions=sessions)

    def create_session(self, fields: schemas.NewSessionInput) -> schemas.SessionView:
        """Start a stored session at an entity. It belongs to the cookie of the response."""
        request = ActionRequest(
            idempotency_key=fields.idempotency_key or secrets.token_hex(16),
            graph_key=fields.graph,
            language=fields.language,
            action=OpenTopicAction(kind="jump", entity=fields.entity),
        )
        return self.get_session(schemas.NoInput(), self.service.start_session(self.principal, request))

    def get_session(self, _fields: schemas.NoInput, session_id: str) -> schemas.SessionView:
        """Return a stored session and its suggestions. A share token gives read-only access."""
        return self._build_view(self.service.get_readable_session(self.principal, session_id), session_id)

    def apply_action(self, fields: schemas.ActionInput, session_id: str) -> schemas.SessionView:
        """Click, dismiss, open a topic, undo, or apply any other action of the page."""
        state = self.service.get_owned_session(self.principal, session_id).state
        request = ActionRequest(
            idempotency_key=fields.idempotency_key or secrets.token_hex(16),
            action=fields.action,
            topic_index=state.current_index if fields.topic_index is None else fields.topic_index,
            impression_seq=state.current_topic.latest_impression_seq,
            seen_ranks=tuple(range(1, MAX_IMPRESSION_SIZE + 1)) if fields.seen_ranks is None else fields.seen_ranks,
        )
        return self._build_view(self.service.apply_action(self.principal, session_id, request), session_id)

    def delete_session(self, _fields: schemas.NoInput, session_id: str) -> schemas.DeletedSession:
        """Delete a stored session."""
        stored = self.service.get_owned_session(self.principal, session_id)
        self.service.apply_command(self.principal, SessionCommand(kind="delete", session_id=stored.id))
        return schemas.DeletedSession(id=stored.id)

    def _build_view(self, stored: StoredSession, session_id_or_share_token: str) -> schemas.SessionView:
        """On a live graph this waits for the refined list, since a program cannot have a provisional one replaced."""
        is_read_only = session_id_or_share_token != stored.id
        if self.service.get_session_source(stored).is_remote:
            self.service.wait_for_refinement(self.principal, session_id_or_share_token)
        result = self.service.rank_and_log_impression(self.principal, stored, read_only=is_read_only)
        return schemas.SessionView(
            id=session_id_or_share_token,
            session=result.state.to_ranking_session(session_id_or_share_token),
            suggestions=list(map(schemas.SuggestionInfo.from_suggestion, result.ranking.suggestions)),
            can_undo=result.state.undo_count > 0 and not is_read_only,
            can_redo=result.state.redo_count > 0 and not is_read_only,
        )


# By path, relative to the API's root, and by HTTP method.
OPERATION_NAMES = {
    "/graphs": {"GET": "list_graphs"},
    "/search": {"GET": "search_entities"},
    "/entity": {"GET": "get_entity"},
    "/neighbours": {"GET": "list_neighbours"},
    "/recommend": {"POST": "recommend_entities"},
    "/sessions": {"GET": "list_sessions", "POST": "create_session"},
    "/sessions/{session_id}": {"GET": "get_session", "DELETE": "delete_session"},
    "/sessions/{session_id}/actions": {"POST": "apply_action"},
}

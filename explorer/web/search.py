"""The search endpoint, which returns the entities that match a partly typed name."""

from dataclasses import dataclass

from flask import Flask, jsonify
from flask.typing import ResponseReturnValue

from explorer.common.text import format_sentence, truncate_text
from explorer.web.schemas import SearchRequest, parse_request_body
from explorer.web.screen_registry import ScreenRegistry
from explorer.web.security import get_current_principal
from explorer.web.widgets import describe_entity
from kg_cache import Source, TopicTrailError


@dataclass(frozen=True)
class SearchMatch:
    entity: str
    label: str
    description: str


@dataclass(frozen=True)
class SearchResponse:
    query: str  # lets the page check that the matches belong to the text in the box
    matches: list[SearchMatch]
    message: str | None = None  # why there is no match, or why some may be missing


def register_search_endpoint(server: Flask, registry: ScreenRegistry) -> None:
    @server.post("/search")
    def post_search() -> ResponseReturnValue:
        search_request = parse_request_body(SearchRequest)
        try:
            source = registry.get_source(get_current_principal(), search_request)
            return jsonify(search_entities(source, search_request))
        except TopicTrailError as error:
            return jsonify(SearchResponse(search_request.query, [], format_sentence(error)))


def search_entities(source: Source, search_request: SearchRequest) -> SearchResponse:
    query = search_request.query
    result = source.search_with_notice(query, search_request.language)
    matches = [
        SearchMatch(entity.id, truncate_text(entity.label, 200), describe_entity(entity)) for entity in result.entities
    ]
    no_match = None if matches else f"Nothing here is called “{truncate_text(query, 60)}”. Try another spelling."
    return SearchResponse(query, matches, result.notice or no_match)

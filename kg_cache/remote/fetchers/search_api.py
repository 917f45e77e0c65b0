"""The search APIs beside the public endpoints: Wikidata's Action API and DBpedia Lookup."""

import html
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

from kg_cache.errors import ServiceError
from kg_cache.graph.model import Entity
from kg_cache.rdf.entity_reference import EntityReference
from kg_cache.rdf.formatting import derive_entity_label
from kg_cache.rdf.namespaces import WD, WDT
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.http.client import ServiceConnection, WebApiClient

T = TypeVar("T")
MAX_API_HITS = 50
MIN_FUZZY_WORD_LENGTH = 5
HIGHLIGHT_PATTERN = re.compile(r"</?B>")
UNKNOWN_LANGUAGE_CODES = ("badvalue", "unknown_language")


class SearchApiError(ServiceError):
    """The API returned an error object, with the given `code`."""

    def __init__(self, code: str) -> None:
        super().__init__(f"the search API returned the error {code}")
        self.code = code


class SearchApi:
    def __init__(self, connection: ServiceConnection, dialect: Dialect) -> None:
        self._dialect, self.is_wikibase = dialect, dialect.search_api == "wikibase"
        url = connection.config.search_url if dialect.search_api else ""
        self.client = WebApiClient(connection, url, f"{connection.title}'s search", self.is_wikibase)
        self._unknown_languages: set[str] = set(dialect.neutral_language_tags)

    def search_entities(self, text: str, language: str, limit: int) -> list[Entity]:
        """Return the entities whose label or alias starts with `text`, in the API's order."""
        limit = min(limit, MAX_API_HITS)
        if not self.is_wikibase:
            return self._call(parse_lookup_hits, {"query": text, "format": "JSON", "maxResults": limit})
        tag = next(tag for tag in self._dialect.get_language_tags(language) if tag not in self._unknown_languages)
        parameters = {"action": "wbsearchentities", "search": text, "language": tag, "uselang": tag, "limit": limit}
        try:
            return self._call(parse_wikibase_hits, parameters)
        except SearchApiError as error:
            if error.code not in UNKNOWN_LANGUAGE_CODES or tag == "en":
                raise
            self._unknown_languages.add(tag)
            return self.search_entities(text, language, limit)

    def find_article_items(self, reference: EntityReference) -> list[str]:
        """Return the Wikidata item of a Wikipedia article."""
        site = reference.language.replace("-", "_") + "wiki"
        parameters = {"action": "wbgetentities", "sites": site, "titles": reference.title, "normalize": 1}
        return self._call(parse_wikibase_items, parameters | {"props": "info"})

    def search_linking_items(self, words: Sequence[str], core: str, relation: str | None) -> list[str]:
        """Return Wikidata items that contain all `words` and mention `core`, possibly only in a reference."""
        item = core.removeprefix(WD)
        link = f"haswbstatement:{relation.removeprefix(WDT)}={item}" if relation else f"linksto:{item}"
        return self._search_full_text(" ".join((*words, link)), MAX_API_HITS)

    def search_similar_names(self, words: Sequence[str], limit: int) -> list[str]:
        """Return Wikidata items that contain each of `words`, or a word within two edits of a long one."""
        if not any(len(word) >= MIN_FUZZY_WORD_LENGTH for word in words):
            return []
        terms = (word + "~" * (len(word) >= MIN_FUZZY_WORD_LENGTH) for word in words)
        return self._search_full_text(" ".join(terms), min(limit, MAX_API_HITS))

    def _search_full_text(self, expression: str, limit: int) -> list[str]:
        parameters = {"action": "query", "list": "search", "srsearch": expression, "srnamespace": 0}
        return self._call(
            lambda response: [WD + hit["title"] for hit in _get_part(response, "query")["search"]],
            parameters | {"srlimit": limit, "srprop": ""},
        )

    def _call(self, parse: Callable[[dict[str, Any]], T], parameters: Mapping[str, object]) -> T:
        if not self.client.url:
            raise ServiceError(f"{self.client.title} API is not configured (search_url)")
        try:
            return parse(self.client.fetch_json({"format": "json", **parameters}))
        except (KeyError, TypeError, AttributeError) as error:
            raise ServiceError(f"{self.client.title} sent JSON with an unexpected structure") from error


def parse_wikibase_hits(response: dict[str, Any]) -> list[Entity]:
    """Parse a response of `wbsearchentities`."""

    def get_text(hit: dict[str, Any], field: str) -> str:
        return str(hit.get("display", {}).get(field, {}).get("value") or hit.get(field, ""))

    return [
        Entity(WD + hit["id"], get_text(hit, "label") or hit["id"], get_text(hit, "description"))
        for hit in _get_part(response, "search")
    ]


def parse_wikibase_items(response: dict[str, Any]) -> list[str]:
    """Parse a response of `wbgetentities` into entity ids."""
    return [WD + entity["id"] for entity in _get_part(response, "entities").values() if "missing" not in entity]


def parse_lookup_hits(response: dict[str, Any]) -> list[Entity]:
    """Parse a response of DBpedia Lookup, in which every field is a list and may be absent."""

    def get_text(document: dict[str, list[str]], field: str) -> str:
        return html.unescape(HIGHLIGHT_PATTERN.sub("", next(iter(document.get(field, ())), "")))

    return [
        Entity(
            iri,
            get_text(document, "label") or derive_entity_label(iri),
            get_text(document, "comment"),
            tuple(document.get("typeName", ())),
        )
        for document in _get_part(response, "docs")
        for iri in document.get("resource", ())[:1]
    ]


def _get_part(response: dict[str, Any], name: str) -> Any:
    if name not in response:
        raise SearchApiError(str(response.get("error", {}).get("code", "unknown")))
    return response[name]

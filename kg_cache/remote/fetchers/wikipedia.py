"""An entity's Wikipedia article: its opening sentences, and ranking signals from its links and similar articles."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from html.parser import HTMLParser
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from kg_cache.errors import ServiceError
from kg_cache.rdf.entity_reference import EntityReference, build_dbpedia_iri
from kg_cache.rdf.namespaces import DBR, WD
from kg_cache.rdf.terms import is_iri
from kg_cache.remote.cache.disk_cache import DiskCache
from kg_cache.remote.fetchers.facet_store import FacetReader, FacetStore
from kg_cache.remote.http.client import ServiceConnection, WebApiClient
from kg_cache.remote.priority import Priority, use_priority
from kg_cache.remote.sparql.facets import Facet, FacetCatalog
from kg_cache.remote.threads import start_daemon_thread
from kg_cache.source import ArticleSummary, WikipediaSignals

SUMMARY_SENTENCE_COUNT = 3
MAX_SUMMARY_LENGTH = 1200
MAX_TITLES_PER_REQUEST = 50
SIMILAR_ARTICLE_COUNT = 50
ITEM_PARAMETERS = {"prop": "pageprops", "ppprop": "wikibase_item"}

logger = logging.getLogger(__name__)


class Article(NamedTuple):
    language: str
    title: str


class WikipediaFetcher:
    """Reads Wikipedia's Action API at the service's `wikipedia_url`."""

    def __init__(self, connection: ServiceConnection, facet_store: FacetStore) -> None:
        self._api = WebApiClient(connection, connection.config.wikipedia_url, "Wikipedia", is_wikimedia=True)
        self._facet_store = facet_store
        self._summaries: DiskCache[ArticleSummary | None] = connection.create_cache("articles", ArticleSummary | None)

    @property
    def has_api_signals(self) -> bool:
        """Whether signals are requested from the API. Without a contact they would use up the requests for search."""
        return bool(self._api.url) and not self._api.is_anonymous

    def list_signal_facets(self, catalog: FacetCatalog, core: str) -> list[Facet]:
        """Return the facets of `core` that `load_signals` reads, so that they can share an earlier query."""
        if catalog.dialect.search_api == "lookup":
            return [catalog.mutual_wiki_links]
        return [catalog.wikipedia_articles] if self.has_api_signals and core.startswith(WD) else []

    def load_signals(self, reader: FacetReader, core: str) -> tuple[WikipediaSignals, bool]:
        """Return the signals of `core`, and whether they are complete. A failure of the API is logged, not raised."""
        related: Sequence[str] = ()
        if reader.catalog.dialect.search_api == "lookup":
            facet = reader.catalog.mutual_wiki_links
            related = [str(value) for _, _, value in reader.read_facets({facet: [core]})[facet].get(core, ())]
        try:
            article = _find_article(reader, core) if self.has_api_signals else None
            if article is None:
                return WikipediaSignals(related=tuple(related)), True
            similar = start_daemon_thread(
                lambda: self._fetch_similar_items(article) if core.startswith(WD) else related
            )
            return WikipediaSignals(tuple(self._fetch_lead_links(article, core)), tuple(similar.result())), True
        except ServiceError as error:
            logger.warning("ranking %s without Wikipedia signals: %s", core, error)
            return WikipediaSignals(related=tuple(related)), False

    def load_summary(self, entity: str, language: str, is_online: bool) -> ArticleSummary | None:
        """Implement `Source.get_article_summary`."""
        if not self._api.url or not entity.startswith((WD, DBR)) or not is_iri(entity):
            return None
        entry = self._summaries.get_entry(key := f"{language} {entity}")
        if is_online and (entry is None or entry.is_expired):
            try:
                article = _find_article(self._facet_store.create_reader(language), entity)
                # Without a contact, leave half of the few requests for search.
                with use_priority(Priority.PREFETCH if self._api.is_anonymous else Priority.URGENT_PREFETCH):
                    summary = self.fetch_summary(article) if article else None
                entry = self._summaries.put_records({key: summary})[key]
            except ServiceError as error:
                logger.info("no article summary for %s: %s", entity, error)
        return entry.record if entry else None

    def fetch_summary(self, article: Article) -> ArticleSummary | None:
        parameters = {"prop": "extracts", "exintro": 1, "explaintext": 1, "exsentences": SUMMARY_SENTENCE_COUNT}
        with _convert_shape_errors():
            for page in self._call_api(article, "query", titles=article.title, redirects=1, **parameters)["pages"]:
                if text := " ".join(page.get("extract", "").split()):
                    if len(text) > MAX_SUMMARY_LENGTH:
                        text = text[:MAX_SUMMARY_LENGTH].rsplit(" ", 1)[0] + "…"
                    reference = EntityReference(title=page["title"], language=article.language)
                    return ArticleSummary(page["title"], text, reference.article_url)
        return None

    def _fetch_lead_links(self, article: Article, core: str) -> list[str]:
        with _convert_shape_errors():
            lead = self._call_api(article, "parse", page=article.title, section=0, prop="text", redirects=1)
            titles = parse_lead_titles(lead.get("text", ""))[:MAX_TITLES_PER_REQUEST]
            if not titles:
                return []
            result = self._call_api(article, "query", titles="|".join(titles), redirects=1, **ITEM_PARAMETERS)
            for step in ("normalized", "redirects"):
                targets = {change["from"]: change["to"] for change in result.get(step, ())}
                titles = [targets.get(title, title) for title in titles]
            pages = {page["title"]: page for page in result["pages"] if page.get("ns") == 0}
            linked_pages = [pages[title] for title in dict.fromkeys(titles) if title in pages]
            if core.startswith(DBR):
                return [build_dbpedia_iri(page["title"]) for page in linked_pages]
            return _list_items(linked_pages)

    def _fetch_similar_items(self, article: Article) -> list[str]:
        search = {"gsrsearch": f"morelike:{article.title}", "gsrnamespace": 0, "gsrlimit": SIMILAR_ARTICLE_COUNT}
        with _convert_shape_errors():
            result = self._call_api(
                article, "query", generator="search", gsrqiprofile="classic_noboostlinks", **search, **ITEM_PARAMETERS
            )
            return _list_items(sorted(result.get("pages", ()), key=lambda page: page["index"]))

    def _call_api(self, article: Article, action: str, **parameters: object) -> dict[str, Any]:
        """Return the part of the response that is named after `action`. It is empty if there is no such page."""
        response = self._api.fetch_json(
            {"action": action, "format": "json", "formatversion": 2, **parameters}, article.language
        )
        if "error" in response and response["error"]["code"] != "missingtitle":
            raise ServiceError(f"Wikipedia returned the error {response['error']['code']}")
        return dict(response.get(action, {}))


class _LeadLinkParser(HTMLParser):
    """Collects the article links in paragraphs, which leaves out infoboxes, hatnotes, captions and footnotes."""

    def __init__(self) -> None:
        super().__init__()
        self.titles: list[str] = []
        self._depths = dict.fromkeys(("p", "table", "sup"), 0)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in self._depths:
            self._depths[tag] += 1
        elif tag == "a" and self._depths["p"] and not self._depths["table"] and not self._depths["sup"]:
            attributes = dict(attrs)
            is_article_link = {"new", "external", "extiw"}.isdisjoint((attributes.get("class") or "").split())
            if is_article_link and (title := attributes.get("title")) and "|" not in title:
                self.titles.append(title)

    def handle_endtag(self, tag: str) -> None:
        if self._depths.get(tag):
            self._depths[tag] -= 1


def parse_lead_titles(html: str) -> list[str]:
    """Return the distinct titles that the paragraphs of `html` link to, in reading order."""
    parser = _LeadLinkParser()
    parser.feed(html)
    return list(dict.fromkeys(parser.titles))


def _find_article(reader: FacetReader, entity: str) -> Article | None:
    """Prefer the user's language on Wikidata. A DBpedia resource is named after its English article."""
    if entity.startswith(DBR):
        return Article("en", unquote(entity.removeprefix(DBR)).replace("_", " "))
    if not entity.startswith(WD):
        return None
    facet = reader.catalog.wikipedia_articles
    urls = [urlsplit(url) for url, _, _ in reader.read_facets({facet: [entity]})[facet].get(entity, ())]
    paths = {url.netloc.partition(".")[0]: url.path.removeprefix("/wiki/") for url in urls}
    languages = (language for language in reader.catalog.wikipedia_languages if language in paths)
    return next((Article(language, unquote(paths[language]).replace("_", " ")) for language in languages), None)


def _list_items(pages: Sequence[dict[str, Any]]) -> list[str]:
    return [WD + item for page in pages if (item := page.get("pageprops", {}).get("wikibase_item"))]


@contextmanager
def _convert_shape_errors() -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, AttributeError, ValueError) as error:
        raise ServiceError("Wikipedia sent JSON with an unexpected structure") from error

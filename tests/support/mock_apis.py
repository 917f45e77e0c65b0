"""Mocks of Wikidata's and Wikipedia's Action APIs and of DBpedia Lookup, answered from a test graph."""

import re
from dataclasses import dataclass
from functools import cached_property
from html import escape

from kg_cache import open_graph
from kg_cache.graph.search_index import tokenize_text
from kg_cache.rdf.namespaces import ABOUT, WD

SUPPORTED_LANGUAGES = ("en", "de", "de-at", "de-ch", "fr", "ru")


@dataclass(frozen=True)
class MockArticle:
    item: str
    extract: str = ""
    lead_titles: tuple = ()
    similar_titles: tuple = ()


# Written for the tests. The items are those of wikidata.ttl.
ARTICLES = {
    "Forrest Gump": MockArticle(
        "Q134773",
        "Forrest Gump is a 1994 film directed by Robert Zemeckis. It stars Tom Hanks.",
        ("Robert Zemeckis", "Thomas Hanks", "Help:IPA"),
        ("Cast Away", "Tom Hanks"),
    ),
    "Robert Zemeckis": MockArticle("Q187364"),
    "Tom Hanks": MockArticle("Q2263", "Tom Hanks is an American actor."),
    "Cast Away": MockArticle("Q907"),
    "Help:IPA": MockArticle("Q999"),
}
ARTICLE_REDIRECTS = {"Thomas Hanks": "Tom Hanks"}


class MockApis:
    def __init__(self, graph_file, directory, select_rows):
        self._graph_file, self._directory, self._select_rows = graph_file, directory, select_rows

    def handle_request(self, path, parameters):
        """Return the JSON content of the response."""
        if path.startswith("/wikipedia/"):
            return _answer_wikipedia(parameters)
        handlers = {
            "wbsearchentities": self._search_entities,
            "wbgetentities": self._get_entities,
            "query": self._search_full_text,
            None: self._search_lookup,
        }
        return handlers[parameters.get("action")](parameters)

    @cached_property
    def _source(self):
        return open_graph(self._graph_file, self._directory)

    def _search_entities(self, parameters):
        if parameters["language"] not in SUPPORTED_LANGUAGES:
            return {"error": {"code": "badvalue", "info": 'Unrecognized value for parameter "language".'}}
        graph = self._source.get_full_graph()
        has_prefix_match = len(graph.search_index.find_matching_nodes(parameters["search"])) > 0
        hits = [
            {
                "id": entity.id.removeprefix(WD),
                "concepturi": entity.id,
                "display": {"label": {"value": entity.label}, "description": {"value": entity.description}},
            }
            for entity in self._source.search(parameters["search"], parameters["language"], int(parameters["limit"]))
            if has_prefix_match
        ]
        return {"searchinfo": {"search": parameters["search"]}, "search": hits, "success": 1}

    def _get_entities(self, parameters):
        site, title = parameters["sites"].removesuffix("wiki"), parameters["titles"].replace(" ", "_")
        rows = self._select_rows(f"SELECT ?n {{ <https://{site}.wikipedia.org/wiki/{title}> <{ABOUT}> ?n }}")
        items = [row["n"].removeprefix(WD) for row in rows]
        return {"entities": {item: {"id": item} for item in items} or {"-1": {"missing": ""}}, "success": 1}

    def _search_full_text(self, parameters):
        """Match `word~` by edit distance, or whole words within `linksto:Q` or `haswbstatement:P=Q`."""
        if "~" in parameters["srsearch"]:
            entities = self._source.search(parameters["srsearch"].replace("~", ""))  # which forgives typing errors
            return {"query": {"search": [{"ns": 0, "title": entity.id.removeprefix(WD)} for entity in entities]}}
        text, item = re.fullmatch(r"(.*?) ?(?:linksto:|haswbstatement:P\d+=)(Q\d+)", parameters["srsearch"]).groups()
        matches = self._source.search_neighbours(WD + item, text, incoming=True, limit=10_000).matches
        entities = [match.entity for match in matches if set(text.split()) <= set(tokenize_text(match.entity.label))]
        hits = [{"ns": 0, "title": entity.id.removeprefix(WD)} for entity in entities]
        return {"query": {"search": hits[: int(parameters["srlimit"])]}}

    def _search_lookup(self, parameters):
        pattern = "|".join(tokenize_text(parameters["query"]))
        entities = self._source.search(parameters["query"], limit=int(parameters["maxResults"]))
        return {
            "docs": [
                {"resource": [entity.id], "label": [re.sub(f"(?i)({pattern})", r"<B>\1</B>", entity.label)]}
                for entity in entities
            ]
        }


def _answer_wikipedia(parameters):
    """Answer in the shapes of `formatversion=2`."""
    if parameters["action"] == "parse":
        if not (article := ARTICLES.get(parameters["page"])):
            return {"error": {"code": "missingtitle", "info": "The page you specified doesn't exist."}}
        links = "".join(f'<a href="/wiki/X" title="{escape(title)}">link</a>' for title in article.lead_titles)
        infobox = '<table><tr><td><p><a href="/wiki/Cast_Away" title="Cast Away">x</a></p></td></tr></table>'
        return {"parse": {"title": parameters["page"], "text": f"<div>{infobox}<p>{links}</p></div>"}}
    if "gsrsearch" in parameters:
        titles = ARTICLES.get(parameters["gsrsearch"].removeprefix("morelike:"), MockArticle("")).similar_titles
        pages = [_build_page(title) | {"index": index} for index, title in enumerate(titles, 1)]
        return {"query": {"pages": pages[::-1]}} if pages else {"batchcomplete": True}
    titles = parameters["titles"].split("|")
    redirects = [{"from": title, "to": ARTICLE_REDIRECTS[title]} for title in titles if title in ARTICLE_REDIRECTS]
    pages = [_build_page(ARTICLE_REDIRECTS.get(title, title)) for title in reversed(titles)]
    return {"query": {"redirects": redirects, "pages": pages}}


def _build_page(title):
    page = {"ns": 12 if title.startswith("Help:") else 0, "title": title}
    if article := ARTICLES.get(title):
        return page | {"extract": article.extract, "pageprops": {"wikibase_item": article.item}}
    return page | {"missing": True}

"""Resolve a pasted id or URL to the IRIs that a graph may use for it."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote

from kg_cache.rdf.namespaces import DBR, WD
from kg_cache.rdf.terms import IRI_PATTERN, is_iri

WIKIDATA_ITEM_PATTERN = re.compile(
    r"(?:wd:|(?:https?://)?(?:www\.|m\.)?wikidata\.org/\S*/)?(Q[0-9]+)(?:[.?#]\S*)?", re.IGNORECASE
)
WIKIPEDIA_ARTICLE_PATTERN = re.compile(r"(?:https?://)?([a-z-]+)\.(?:m\.)?wikipedia\.org/wiki/([^?#]+).*")
DBPEDIA_RESOURCE_PATTERN = re.compile(r"(?:dbr:|(?:https?://)?dbpedia\.org/(?:resource|page)/)([^?#]+).*")
# DBpedia leaves every other character unescaped, including accented letters.
DBPEDIA_ESCAPES = {ord(char): f"%{ord(char):02X}" for char in '"#%<>?[\\]^`{|}'} | {ord(" "): "_"}


def build_dbpedia_iri(title: str) -> str:
    """Return the DBpedia IRI of the English Wikipedia article `title`."""
    return DBR + title.translate(DBPEDIA_ESCAPES)


@dataclass(frozen=True)
class EntityReference:
    """A parsed search query. Every field is empty if the query is ordinary text."""

    raw_iri: str = ""  # the query as it was given
    wikidata_iri: str = ""
    title: str = ""  # the title of a Wikipedia article
    language: str = ""  # the language of that Wikipedia

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Parse a Q-id, an IRI, or the URL of a Wikidata, Wikipedia or DBpedia page."""
        text = text.strip().removeprefix("<").removesuffix(">")
        if item := WIKIDATA_ITEM_PATTERN.fullmatch(text):
            return cls(text, wikidata_iri=WD + item[1].upper())
        if article := WIKIPEDIA_ARTICLE_PATTERN.fullmatch(text):
            return cls(text, title=unquote(article[2]).replace("_", " "), language=article[1])
        if resource := DBPEDIA_RESOURCE_PATTERN.fullmatch(text):
            return cls(text, title=unquote(resource[1]).replace("_", " "), language="en")
        return cls(text if IRI_PATTERN.fullmatch(text) else "")

    @property
    def candidate_iris(self) -> list[str]:
        """The legal IRIs that a graph may use for the entity, the likeliest first."""
        dbpedia_iri = build_dbpedia_iri(self.title) if self.language == "en" else ""
        return [iri for iri in dict.fromkeys((self.wikidata_iri, dbpedia_iri, self.raw_iri)) if is_iri(iri)]

    @property
    def article_url(self) -> str:
        """The URL of the article, escaped as in Wikidata's sitelinks."""
        path = quote(self.title.replace(" ", "_"), safe=";@$!*(),/~:")
        return f"https://{self.language}.wikipedia.org/wiki/{path}"

"""Importer for KdConv (Zhou et al., 2020): conversations whose turns cite triples, and their knowledge bases."""

import unicodedata
from collections.abc import Iterable
from hashlib import blake2b
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter

from recommender.data.sessions import LenientModel
from recommender.importers.corpus import Corpus
from recommender.importers.input_files import InputFile, read_input_files, translate_validation_error

NAMESPACE = "urn:kdconv:"


class KdConvCitation(LenientModel):
    """A triple of labels. The field names are KdConv's."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    name: str
    attrname: str
    attrvalue: str


class KdConvTurn(LenientModel):
    attrs: list[KdConvCitation] = []  # noqa: RUF012


class KdConvConversation(LenientModel):
    messages: list[KdConvTurn]


CONVERSATIONS_ADAPTER = TypeAdapter(list[KdConvConversation])
KNOWLEDGE_BASE_ADAPTER = TypeAdapter(
    dict[str, list[tuple[str, str, str]]], config=ConfigDict(coerce_numbers_to_str=True)
)


def read_kdconv(paths: Iterable[Path]) -> Corpus:
    """Read one session from each conversation that cites a triple.

    A file with a JSON array holds conversations. A file with a JSON object is a knowledge base, which adds the
    triples that no conversation cites.

    Raises:
        ImportFileError: If a file is unreadable or has neither format.
    """
    corpus = Corpus(language="zh")
    for file in read_input_files(paths, (".json",)):
        if file.text.lstrip().startswith("{"):
            _add_knowledge_base(corpus, file)
        else:
            _add_conversations(corpus, file)
    return corpus


def _add_knowledge_base(corpus: Corpus, file: InputFile) -> None:
    with translate_validation_error("a KdConv knowledge base", file.name):
        triples_by_subject = KNOWLEDGE_BASE_ADAPTER.validate_json(file.text)
    for label_triples in triples_by_subject.values():
        _add_triples(corpus, label_triples)


def _add_conversations(corpus: Corpus, file: InputFile) -> None:
    with translate_validation_error("a list of KdConv conversations", file.name):
        conversations = CONVERSATIONS_ADAPTER.validate_json(file.text)
    for position, conversation in enumerate(conversations, start=1):
        citations = (citation for turn in conversation.messages for citation in turn.attrs)
        clicks = _add_triples(
            corpus, ((citation.name, citation.attrname, citation.attrvalue) for citation in citations)
        )
        corpus.add_dialogue(f"{file.stem}-{position}", clicks, direction="out")


def _add_triples(corpus: Corpus, label_triples: Iterable[tuple[str, str, str]]) -> list[tuple[str, str]]:
    """Add the triples that have no blank label, and return their (head, tail) IRIs.

    Tails become entities rather than literals, because a later turn can have one as its head.
    """
    triples = [
        (_add_term(corpus, "entity", head), _add_term(corpus, "relation", relation), _add_term(corpus, "entity", tail))
        for head, relation, tail in label_triples
        if head.strip() and relation.strip() and tail.strip()
    ]
    corpus.triples.update(triples)
    return [(head, tail) for head, _, tail in triples]


def _add_term(corpus: Corpus, term_type: str, label: str) -> str:
    """Record `label` and return its IRI. The IRI is a hash of the label, so separate imports agree on it."""
    label = unicodedata.normalize("NFC", label.strip())
    iri = f"{NAMESPACE}{term_type}:{blake2b(label.encode(), digest_size=8).hexdigest()}"
    corpus.labels[iri] = label
    return iri

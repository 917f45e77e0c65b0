"""The output of an importer: sessions, and the triples and labels that the input files contain."""

import gzip
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from kg_cache import Direction
from kg_cache.rdf.namespaces import RDFS
from kg_cache.storage.filesystem import write_atomically
from recommender.data.sessions import MAX_TOPICS, Session, Topic
from recommender.importers.input_files import ImportFileError


@dataclass
class Corpus:
    sessions: list[Session] = field(default_factory=list)
    triples: set[tuple[str, str, str]] = field(default_factory=set)  # subject, predicate and object IRIs
    labels: dict[str, str] = field(default_factory=dict)  # by IRI
    language: str = "en"  # the language tag of all labels

    def add_session(self, session_id: str, topics: Iterable[Topic]) -> None:
        """Append a session, unless `topics` is empty.

        Raises:
            ImportFileError: If there are more than `MAX_TOPICS` topics.
        """
        if len(topics := tuple(topics)) > MAX_TOPICS:
            raise ImportFileError(
                f"session {session_id} has {len(topics):,} topics, and the limit is {MAX_TOPICS:,}; "
                "split it into several sessions"
            )
        if topics:
            self.sessions.append(Session(id=session_id, topics=topics))

    def add_dialogue(
        self, session_id: str, clicks: Iterable[tuple[str, str]], direction: Direction | None = None
    ) -> None:
        """Append a session of (core, clicked entity) pairs. Consecutive pairs with the same core form one topic."""
        groups = groupby(((core, entity) for core, entity in clicks if core != entity), key=lambda click: click[0])
        topics = (
            Topic(core=core, clicked=tuple(dict.fromkeys(entity for _, entity in group)), direction=direction)
            for core, group in groups
        )
        self.add_session(session_id, topics)

    def write_graph(self, path: Path) -> None:
        """Write the triples and labels as gzipped N-Triples. Equal corpora give identical bytes."""
        label_predicate = NamedNode(RDFS + "label")
        triples = [Triple(*map(NamedNode, triple)) for triple in sorted(self.triples)] + [
            Triple(NamedNode(iri), label_predicate, Literal(label, language=self.language))
            for iri, label in sorted(self.labels.items())
        ]
        write_atomically(path, gzip.compress(serialize(triples, format=RdfFormat.N_TRIPLES) or b"", mtime=0))

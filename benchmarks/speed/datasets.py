"""The three graphs, and the sessions that are timed on them."""

import gzip
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from kg_cache import Graph, Source, open_graph
from recommender import Session, Topic, load_ranker, recommend
from recommender.evaluation.user_simulation import sample_start_entities, simulate_session

GRAPH_NAMES = ("starter", "extract", "tenfold")
COPY_COUNT = 10
ITEM_NUMBER = re.compile(r"(?<=/entity/Q)\d+")
TAGGED_TEXT = re.compile(r'"[^"\\]*"@')


@dataclass
class Dataset:
    name: str
    graph_argument: str  # of --graph
    work_directory: Path

    @cached_property
    def source(self) -> Source:
        return open_graph(self.graph_argument, self.work_directory)

    @cached_property
    def graph(self) -> Graph:
        return self.source.get_neighbourhood_graph(self.source.get_examples()[0].id)

    def find_entities_by_degree(self, degree: int, count: int) -> list[str]:
        """Return the `count` entities whose degree is closest to `degree`."""
        nearest = np.argsort(abs(self.graph.degree - degree), kind="stable")[:count]
        return [self.graph.ids[node] for node in nearest.tolist()]

    def build_session_ending_at(self, core: str) -> Session:
        return Session(topics=(*self._earlier_topics, Topic(core=core)))

    @cached_property
    def simulated_sessions(self) -> list[Session]:
        starts = enumerate(sample_start_entities(self.graph, 60, seed=0))
        return [list(simulate_session(self.source, load_ranker(), start, seed))[-1].session for seed, start in starts]

    @cached_property
    def long_session(self) -> Session:
        """Forty topics of up to 13 clicks. The clicked entity of highest degree is the next core."""
        topics = [Topic(core=self.source.search("Forrest Gump")[0].id, ignored=())]
        while len(topics) < 40:
            suggested = [
                suggestion.entity
                for suggestion in recommend(self.source, load_ranker(), Session(topics=tuple(topics)), 20)
            ]
            ids = tuple(entity.id for entity in suggested)
            topics[-1] = Topic(core=topics[-1].core, clicked=ids[:13], ignored=ids[13:])
            topics.append(Topic(core=max(suggested[:13], key=lambda entity: entity.degree).id, ignored=()))
        return Session(topics=(*topics[:-1], Topic(core=self.find_entities_by_degree(100, 1)[0], ignored=())))

    @cached_property
    def _earlier_topics(self) -> list[Topic]:
        """Three topics, each with three clicks, one dismissal and six ignored entities."""
        topics = []
        for name in ("Sean Penn", "Forrest Gump", "Tom Hanks"):
            core = self.source.search(name)[0].id
            suggested = recommend(self.source, load_ranker(), Session(topics=(Topic(core=core),)), 10)
            ids = tuple(suggestion.entity.id for suggestion in suggested)
            topics.append(Topic(core=core, clicked=ids[:3], dismissed=ids[3:4], ignored=ids[4:]))
        return topics


def load_dataset(name: str, data_directory: Path, work_directory: Path) -> Dataset:
    work_directory.mkdir(exist_ok=True)
    extract, tenfold = data_directory.resolve() / "wikidata.nt.gz", work_directory / "tenfold.nt.gz"
    if name == "tenfold" and not tenfold.exists():
        with gzip.open(extract, "rt", encoding="utf-8") as file:
            lines = file.readlines()
        with gzip.open(tenfold, "wt", compresslevel=3, encoding="utf-8") as file:
            file.writelines(line for copy_index in range(COPY_COUNT) for line in _rename_lines(lines, copy_index))
    return Dataset(name, {"starter": "starter", "extract": str(extract), "tenfold": str(tenfold)}[name], work_directory)


def _rename_lines(lines: list[str], copy_index: int) -> Iterator[str]:
    """Yield a copy with new ids and words. One link in ten leads into the original, which connects the copies."""
    letters = str.maketrans(ascii_lowercase, ascii_lowercase[copy_index:] + ascii_lowercase[:copy_index])
    for line in lines:
        rename_count = 1 if zlib.crc32(line.encode()) % 10 == 0 else 2
        line = ITEM_NUMBER.sub(lambda item: f"{copy_index}{item[0]:0>10}", line, rename_count) if copy_index else line
        yield TAGGED_TEXT.sub(lambda text: text[0].translate(letters), line)

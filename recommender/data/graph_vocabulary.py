"""The entities and predicates for which a network has embeddings."""

from dataclasses import dataclass
from typing import Self

from kg_cache.graph.arrays import NamedArrays
from recommender.data.vocabulary import Vocabulary


@dataclass(frozen=True)
class GraphVocabulary:
    entities: Vocabulary
    predicates: Vocabulary

    @property
    def directed_relation_count(self) -> int:
        return 2 * len(self.predicates)

    def to_arrays(self) -> NamedArrays:
        return {"entities": self.entities.to_array(), "predicates": self.predicates.to_array()}

    @classmethod
    def from_arrays(cls, arrays: NamedArrays) -> Self:
        return cls(Vocabulary.from_array(arrays["entities"]), Vocabulary.from_array(arrays["predicates"]))

"""Classify entities into a few coarse categories, whatever vocabulary the graph uses."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal
from weakref import WeakKeyDictionary

from kg_cache import Entity, Graph

EntityCategory = Literal["person", "place", "work", "organisation", "event", "concept", "value"]

MAX_INSPECTED_RELATIONS = 60

# The head nouns of English type labels: "big city" and "city of the United States" both have the head "city".
_HEAD_NOUNS: dict[EntityCategory, str] = {
    "person": """actor actress agent artist athlete author character director human monarch musician officeholder
        person philosopher player politician researcher royalty scientist singer writer""",
    "place": """airport archipelago area borough bridge building canton capital castle city commune comune continent
        country county desert district empire island kingdom lake location metropolis monument mountain municipality
        nation neighborhood neighbourhood ocean palace park place prefecture province region republic river sea
        settlement square stadium state station street structure territory tower town valley venue village""",
    "work": """album anime article artwork book composition dataset document episode film game magazine manga miniseries
        movie musical newspaper novel opera painting paper play poem program programme publication sculpture serial
        series show single sitcom software song trilogy website work""",
    "organisation": """academy agency airline association band bank broadcaster business channel club college company
        corporation council duo enterprise federation foundation group institute institution label league legislature
        library ministry museum network orchestra organisation organization party publisher school society studio
        team union university""",
    "event": """battle campaign ceremony championship competition conference conflict crisis cup disaster edition
        election event expedition festival final games massacre match mission pandemic race revolution season siege
        summit tournament war""",
}
# For an entity without a recognised type: the English labels of outgoing relations that imply a category.
_IMPLYING_RELATIONS: dict[EntityCategory, str] = {
    "person": """alma mater, birth date, birth place, date of birth, death place, educated at, occupation,
        place of birth, spouse""",
    "place": "capital, largest city, population, shares border with, subdivision name, time zone",
    "work": "artist, author, cast member, director, publication date, release date, starring, writer",
    "organisation": """band member, current members, founded by, ground, headquarter, headquarters,
        headquarters location, industry, league, past members""",
    "event": "combatant, participant, participating team, point in time",
}
_CATEGORY_BY_HEAD_NOUN = {noun: category for category, nouns in _HEAD_NOUNS.items() for noun in nouns.split()}
_CATEGORY_BY_RELATION = {
    label.strip(): category for category, labels in _IMPLYING_RELATIONS.items() for label in labels.split(",")
}
_POSTMODIFIER = re.compile(r" (?:of|in|for|with|on|by|or|at) .*| \(.*")
_category_caches: WeakKeyDictionary[Graph, dict[int, EntityCategory]] = WeakKeyDictionary()


def classify_entity(entity: Entity, graph: Graph) -> EntityCategory:
    """Return the category that most of the entity's types have, else that its relations imply, else "concept"."""
    if entity.is_literal:
        return "value"
    if (node := graph.ids.find_index(entity.id)) is None:
        return _classify_type_labels(entity.types) or "concept"
    category_by_node = _category_caches.setdefault(graph, {})
    if node not in category_by_node:
        category_by_node[node] = _classify_node(graph, node)
    return category_by_node[node]


def _classify_node(graph: Graph, node: int) -> EntityCategory:
    if category := _classify_type_labels(graph.get_entity(node, "en").types):
        return category
    relation_ids = graph.node_relations[node][:MAX_INSPECTED_RELATIONS].tolist()
    labels = (graph.get_relation(relation_id, "en").label for relation_id in relation_ids if relation_id % 2 == 0)
    return _find_majority(_CATEGORY_BY_RELATION.get(label.lower()) for label in labels) or "concept"


@lru_cache(maxsize=4096)
def _classify_type_labels(type_labels: tuple[str, ...]) -> EntityCategory | None:
    head_nouns = (_POSTMODIFIER.sub("", label.lower()).rpartition(" ")[2] for label in type_labels)
    return _find_majority(map(_CATEGORY_BY_HEAD_NOUN.get, head_nouns))


def _find_majority(votes: Iterable[EntityCategory | None]) -> EntityCategory | None:
    counts = Counter(vote for vote in votes if vote)
    return max(counts, key=counts.__getitem__, default=None)

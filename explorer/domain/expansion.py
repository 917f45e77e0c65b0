"""Follow one relation from a core, breadth-first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from explorer.domain.events import MAX_ADDED_ENTITIES, MAX_LABEL_LENGTH, AddedEntity, ExpandAction
from explorer.domain.session_state import SessionState
from explorer.domain.topic_state import TopicState
from kg_cache import Direction, Graph, Source
from recommender.ranking.neighbourhood import Neighbourhood


@dataclass(frozen=True)
class Expansion:
    action: ExpandAction  # with its entities and the relation's label
    step_sizes: list[int]  # the entity count of each step that found any
    is_exhausted: bool  # a further step would add nothing
    notice: str  # why entities are missing, as a sentence for the user


def compute_expansion(source: Source, state: SessionState, topic: TopicState, action: ExpandAction) -> Expansion:
    """Return up to `MAX_ADDED_ENTITIES` entities within `action.steps` edges of the core, each once.

    The first step reads the neighbourhood that the page shows, under the topic's type filter. Each further step is
    one call of `GraphQueries.get_relation_graph`. Literals and dismissed entities are skipped.
    """
    language = state.settings.language
    direction: Direction = "in" if action.incoming else "out"
    subgraph = source.get_subgraph(topic.core, state.get_entity_ids(), language, wait=False)
    graph, predicate = subgraph.graph, subgraph.graph.ids.find_index(action.relation)
    label = "" if predicate is None else graph.get_relation(2 * predicate, language).label
    notice = "The first step covers only the loaded sample of this core's neighbours." * subgraph.coverage.sample
    visited = {graph.get_canonical_id(topic.core), *(entity for other in state.topics for entity in other.dismissed)}
    added, step_sizes = list[AddedEntity](), list[int]()
    frontier: list[tuple[int | None, str]] = [(None, topic.core)]  # each with its index in `added`
    for step in range(action.steps):
        if step:
            entities = [entity for _, entity in frontier]
            partial = source.queries.get_relation_graph(entities, action.relation, action.incoming, language)
            graph, notice = partial.graph, partial.notice or notice
        start, of_type = len(added), None if step else topic.filter.type
        for parent, node in _iter_ends(graph, frontier, direction, action.relation, of_type):
            if (entity := graph.ids[node]) in visited:
                continue
            if len(added) == MAX_ADDED_ENTITIES:
                notice = f"One expansion adds {MAX_ADDED_ENTITIES} entities at most; the nearest and best known."
                break
            visited.add(entity)
            entity_label = graph.get_label(node, language)[:MAX_LABEL_LENGTH]
            added.append(AddedEntity(entity=entity, label=entity_label, parent=parent))
        frontier = [(index, added[index].entity) for index in range(start, len(added))]
        step_sizes += [len(frontier)] if frontier else []
        if not frontier or len(added) == MAX_ADDED_ENTITIES:
            frontier = []
            break
    completed = action.model_copy(update={"label": label[:MAX_LABEL_LENGTH], "entities": tuple(added)})
    return Expansion(completed, step_sizes, not frontier, notice)


def _iter_ends(
    graph: Graph, frontier: Sequence[tuple[int | None, str]], direction: Direction, relation: str, of_type: str | None
) -> Iterator[tuple[int | None, int]]:
    """Yield each frontier entity's index with each of its ends, the most notable first."""
    for parent, entity in frontier:
        if (node := graph.ids.find_index(entity)) is not None:
            ends = Neighbourhood.from_core(graph, node, direction, relation, of_type).nodes
            ends = ends[~graph.is_literal[ends]]
            yield from ((parent, int(end)) for end in ends[np.argsort(-graph.notability[ends], kind="stable")])

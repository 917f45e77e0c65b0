"""The content of a session's report, independent of its format."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from math import inf

from explorer.domain.events import SESSION_NOTE_KEY
from explorer.domain.graph_access import list_directed_relations
from explorer.domain.topic_state import TopicState
from explorer.services.comparison import Comparison, compare_entities
from explorer.services.credits import get_data_credit
from explorer.services.entity_collections import EntityCollection, load_collection
from explorer.services.graph_registry import STARTER_KEY
from explorer.services.timeline import TimelineEntry, build_timeline, parse_period
from explorer.services.topic_result import TopicResult
from kg_cache import Entity, Relation

MAX_KEY_FACTS = 4  # literal facts of each core
MAX_FURTHER_STATEMENTS = 25
PROPERTY_ID_PATTERN = re.compile("P[0-9]+")  # a Wikidata property without a label makes no sentence


@dataclass(frozen=True)
class Statement:
    """One entity's values of one relation."""

    subject: Entity
    relation: Relation  # as seen from `subject`
    values: list[Entity]


@dataclass(frozen=True)
class TopicSection:
    core: Entity
    parent: Entity | None  # the core that this topic was opened from
    step: Relation | None  # from `parent`; None after a jump
    key_facts: list[Statement]
    statements: list[Statement]  # what the user clicked or added; a statement follows the one that names its subject
    notes: list[tuple[Entity, str]]


@dataclass(frozen=True)
class Report:
    title: str
    summary: str
    language: str
    sections: list[TopicSection]
    comparisons: list[Comparison]
    further_statements: list[Statement]  # links among the session's entities that the user did not follow
    other_notes: list[tuple[Entity, str]]  # on entities outside every topic
    timeline: list[TimelineEntry]
    entities: list[Entity]
    credit: str
    has_source_links: bool  # false for the starter graph, whose facts do not come from the pages that its ids name
    notice: str


def build_report(result: TopicResult, session_name: str) -> Report:
    """Collect the report. Without a `session_name`, its title names the ends of the route, or what is compared."""
    state, collection = result.state, load_collection(result)
    builder = _ReportBuilder(result, collection)
    sections = [builder.build_section(topic) for topic in state.topics]
    comparisons = [compare_entities(result, entities) for entities in state.comparisons]
    comparisons = [comparison for comparison in comparisons if len(comparison.entities) > 1]
    builder.mark_reported((link[0].id, link[2].id) for comparison in comparisons for link in comparison.direct_links)
    title = sections[0].core.label
    if len(sections) > 1:
        title = f"From {title} to {sections[-1].core.label}"
    elif comparisons:
        title = " · ".join(entity.label for entity in comparisons[0].entities)
    return Report(
        title=session_name or title,
        summary=state.notes.get(SESSION_NOTE_KEY, ""),
        language=result.language,
        sections=sections,
        comparisons=comparisons,
        further_statements=builder.list_further_statements(),
        other_notes=builder.take_notes(list(state.notes)),
        timeline=build_timeline(collection),
        entities=[builder.get_entity(entity) for entity in collection.entities],
        credit=get_data_credit(result.source, collection.entities),
        has_source_links=result.source.key != STARTER_KEY,
        notice=collection.notice,
    )


class _ReportBuilder:
    """Records what has been reported, so that each linked pair and each note appears once."""

    def __init__(self, result: TopicResult, collection: EntityCollection) -> None:
        self._result, self._collection, self._graph = result, collection, collection.graph
        self._reported_pairs: set[frozenset[str]] = set()
        self._notes = {entity: text for entity, text in result.state.notes.items() if entity != SESSION_NOTE_KEY}

    def get_entity(self, entity: str) -> Entity:
        node = self._graph.ids.find_index(entity)
        return self._result.get_entity(entity) if node is None else self._graph.get_entity(node, self._result.language)

    def mark_reported(self, pairs: Iterable[tuple[str, str]]) -> None:
        self._reported_pairs.update(map(frozenset, pairs))

    def take_notes(self, entities: list[str]) -> list[tuple[Entity, str]]:
        return [(self.get_entity(entity), self._notes.pop(entity)) for entity in entities if entity in self._notes]

    def build_section(self, topic: TopicState) -> TopicSection:
        state = self._result.state
        links: list[tuple[str, Relation, str]] = [
            (topic.core, relation, entity)
            for entity in topic.clicked
            if (relation := self._find_relation(topic, entity))
        ]
        for expansion in topic.expansions:
            followed = Relation(expansion.relation, expansion.label, expansion.incoming)
            links += (
                (topic.core if parent is None else parent.entity, followed, added.entity)
                for parent, added in topic.list_added_links(expansion)
            )
        parent_topic = None if topic.parent_index is None else state.topics[topic.parent_index]
        members = [entity for _, _, entity in links if state.find_topic_index(entity) is None]
        statements = self._group_links(links)
        return TopicSection(
            self.get_entity(topic.core),
            self.get_entity(parent_topic.core) if parent_topic else None,
            self._find_relation(parent_topic, topic.core) if parent_topic and not topic.is_jump else None,
            self._list_key_facts(topic),
            statements,
            self.take_notes([topic.core, *members]),
        )

    def list_further_statements(self) -> list[Statement]:
        collection, links = self._collection, []
        entity_by_node, facts = dict(zip(collection.nodes.tolist(), collection.entities, strict=True)), collection.facts
        for row, relation_id, end in zip(
            facts.rows.tolist(), facts.relation_ids.tolist(), facts.ends.tolist(), strict=True
        ):
            subject, value = collection.entities[row], entity_by_node.get(end)
            if value and value != subject and (pair := frozenset((subject, value))) not in self._reported_pairs:
                self._reported_pairs.add(pair)
                links.append((subject, self._graph.get_relation(relation_id, collection.language), value))
        return self._group_links(links)[:MAX_FURTHER_STATEMENTS]

    def _find_relation(self, topic: TopicState, entity: str) -> Relation | None:
        for graph in (self._graph, self._result.graph):
            for relation_id in list_directed_relations(graph, topic.core, entity, topic.links.get(entity)):
                return graph.get_relation(relation_id, self._result.language)
        return None

    def _list_key_facts(self, topic: TopicState) -> list[Statement]:
        graph, language, node = self._graph, self._result.language, self._graph.ids.find_index(topic.core)
        skipped = {*self._collection.hidden_relations, *(link.relation for link in topic.links.values())}
        values = defaultdict(list)
        for relation, text in [] if node is None else graph.get_literal_facts(node, language):
            if relation.iri not in skipped and not PROPERTY_ID_PATTERN.fullmatch(relation.label):
                values[relation].append(Entity("", text))
        statements = [Statement(self.get_entity(topic.core), *item) for item in values.items()]
        # Dates come first, in their order.
        statements.sort(key=lambda fact: period.start if (period := parse_period(fact.values[0].label)) else inf)
        return statements[:MAX_KEY_FACTS]

    def _group_links(self, links: list[tuple[str, Relation, str]]) -> list[Statement]:
        values = defaultdict(list)
        for subject, relation, value in dict.fromkeys(links):
            self._reported_pairs.add(frozenset((subject, value)))
            values[subject, relation].append(self.get_entity(value))
        return [Statement(self.get_entity(subject), relation, group) for (subject, relation), group in values.items()]

"""The session as a network: each collected entity once, grouped by topic, with every edge among them."""

from explorer.services.session_network import find_linked_entities
from explorer.services.topic_result import TopicResult, cache_per_result
from explorer.web.graph_views.chain import JUMP_PHRASE
from explorer.web.graph_views.drawing import Drawing, LabelBox, Point, compute_frame
from explorer.web.graph_views.labels import fit_label
from explorer.web.graph_views.session_layout import CELL_SIZE, GROUP_RADIUS, get_slot_offset, lay_out_topics
from explorer.web.relation_phrases import describe_relation
from explorer.web.view_state import ViewState

HINT = "Point at anything to see its links · zoom in for more names · click a topic to return to it"
CORE_LABEL = LabelBox(120, 2)
MEMBER_LABEL = LabelBox(96, 2)
EDGE_LABEL_WIDTH = 104
MAX_LINK_COUNT = 600  # more than this are an unreadable mesh
FIRST_ADDED_SLOT = 12  # of the entities of expansions, so that the first clicks do not move them


def build_session_view(result: TopicResult, view: ViewState) -> Drawing:
    state = result.state
    centres = lay_out_topics(tuple(topic.parent_index for topic in state.topics))
    frame = compute_frame(centres, Point(CELL_SIZE.x / 2, CELL_SIZE.y / 2))
    drawing = Drawing(result, "session", frame, centres[state.current_index], HINT, has_semantic_zoom=True)
    key_by_entity = {topic.core: str(topic.index) for topic in state.topics}
    for topic, centre in zip(state.topics, centres, strict=True):
        key, current = str(topic.index), " current" * (topic is result.topic)
        first_slot = max((FIRST_ADDED_SLOT, *(slot + 1 for slot in topic.slots.values())))
        slots = {entity: slot for slot, entity in enumerate(topic.added_labels, first_slot)} | dict(topic.slots)
        members = [
            entity for entity in dict.fromkeys((*topic.clicked, *topic.added_labels)) if entity not in key_by_entity
        ]
        drawing.sibling_labels = [result.get_label(entity) for entity in members]
        drawing.add_node(f"group {key}", centre, f"group{current}", width=2 * GROUP_RADIUS.x, height=2 * GROUP_RADIUS.y)
        drawing.add_entity(key, centre, f"stop network{current}", topic.core, CORE_LABEL, topic=topic.index)
        for entity in members:
            offset = get_slot_offset(slots[entity])
            key_by_entity[entity], position = f"{key} {entity}", Point(centre.x + offset.x, centre.y + offset.y)
            drawing.add_entity(
                key_by_entity[entity], position, "context network", entity, MEMBER_LABEL, topic=topic.index
            )
    followed_pairs = _draw_followed_edges(drawing, result, key_by_entity)
    _draw_other_links(drawing, result, key_by_entity, followed_pairs, view.focus)
    return drawing


def _draw_followed_edges(drawing: Drawing, result: TopicResult, key_by_entity: dict[str, str]) -> set[tuple[str, str]]:
    """Draw the route and the edges to clicked entities. Return their pairs of entities, in both orders."""
    state = result.state
    classes_by_pair = {(state.topics[topic.parent_index or 0].core, topic.core): "step" for topic in state.topics[1:]}
    for topic in state.topics:
        for entity in topic.clicked:
            if (entity, topic.core) not in classes_by_pair:
                classes_by_pair[topic.core, entity] = "spoke" if state.find_topic_index(entity) is None else "step"
    for (source, target), classes in classes_by_pair.items():
        relation_ids = result.get_relation_ids(source, target)
        if source != target and (relation_ids or classes == "step"):
            phrase, label = _describe_edge(result, *relation_ids)
            classes += " jump" * (not relation_ids)
            drawing.add_edge(key_by_entity[source], key_by_entity[target], f"{classes} network", phrase, label=label)
    return {*classes_by_pair, *((target, source) for source, target in classes_by_pair)}


def _draw_other_links(
    drawing: Drawing,
    result: TopicResult,
    key_by_entity: dict[str, str],
    followed_pairs: set[tuple[str, str]],
    focus: str | None,
) -> None:
    """Draw every other link. Past `MAX_LINK_COUNT`, draw only those of the selected entity and the open topic."""
    graph, topic = result.graph, result.topic
    pairs = [pair for pair in find_linked_entities(graph, key_by_entity) if pair not in followed_pairs]
    if len(pairs) > MAX_LINK_COUNT:
        drawing.hint = f"Of {len(pairs):,} further links, those of the open topic and the selected entity are drawn"
        nearby = {topic.core, *topic.clicked}
        pairs = sorted(
            (pair for pair in pairs if focus in pair or not nearby.isdisjoint(pair)), key=lambda pair: focus not in pair
        )
    for source, target in pairs[:MAX_LINK_COUNT]:
        relation_ids = graph.get_relations_between(graph.get_node(source), graph.get_node(target)).tolist()
        phrase, _ = _describe_edge(result, *relation_ids)
        drawing.add_edge(key_by_entity[source], key_by_entity[target], "link network", phrase)


@cache_per_result
def _describe_edge(result: TopicResult, *relation_ids: int) -> tuple[str, str]:
    """Return the phrase of all the relations, and the label of the first. An edge without any is a jump."""
    relations = (result.graph.get_relation(relation_id, result.language) for relation_id in relation_ids)
    phrases = list(dict.fromkeys(describe_relation(relation, result.language) for relation in relations))
    return ", ".join(phrases or [JUMP_PHRASE]), fit_label(next(iter(phrases), JUMP_PHRASE), EDGE_LABEL_WIDTH)

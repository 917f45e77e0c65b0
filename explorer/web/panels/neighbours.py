"""The "All neighbours" panel: grouped by relation, ordered by score, searchable and paginated."""

from collections import Counter

from explorer.common.text import format_count, truncate_text
from explorer.domain.events import FilterAction
from explorer.services.neighbours import (
    NeighbourGroups,
    NeighbourList,
    group_neighbours,
    is_remote_sample,
    search_neighbours,
)
from explorer.services.topic_result import TopicResult
from explorer.web.components import Component, Content, create_custom_component, html
from explorer.web.panels.coverage import render_coverage_notes
from explorer.web.panels.expansion import render_group_actions
from explorer.web.relation_phrases import describe_relation
from explorer.web.tool_widgets import format_group_key, render_download_button
from explorer.web.view_state import MAX_FETCH_LIMIT, ViewState
from explorer.web.widgets import (
    PAGE_START,
    VALUE_PLACEHOLDER,
    build_action_attributes,
    build_aria_attributes,
    build_command_attributes,
    build_entity_attributes,
    build_view_attributes,
    paginate_items,
    render_empty_state,
    render_neighbour_actions,
    render_relation_tag,
    render_scroll_area,
)
from kg_cache import Entity, Relation

PAGE_SIZE = 25
GROUP_PAGE_SIZE = 100
PREVIEW_SIZE = 3
FETCH_STEP = 100


def render_neighbours_panel(result: TopicResult, view: ViewState) -> Content:
    query_input = create_custom_component(
        "QueryInput",
        name="neighbour",
        placeholder="Search the neighbours…",
        defaultValue=view.query,
        request={"view": {"query": VALUE_PLACEHOLDER, "page": 0}},
        key=result.topic.core,  # a new topic gets an empty field
    )
    content = _render_matches(result, view) if view.query.strip() else _render_groups(result, view)
    return [
        query_input,
        render_scroll_area("neighbours", content),
        render_coverage_notes(result),
        _render_exports(result),
    ]


def _render_exports(result: TopicResult) -> Component | None:
    if not result.is_view_enabled("sparql"):
        return None
    # The query lists every predicate, so the page requests it on a click.
    sparql = html.Button("Copy as SPARQL", className="button quiet", **build_command_attributes("neighbours-sparql"))
    return html.Div(
        [sparql, render_download_button("Download all (CSV)", "neighbours")], className="button-row tool-footer"
    )


def _render_groups(result: TopicResult, view: ViewState) -> Content:
    """Render one page of groups. While a group is expanded, `view.page` pages its members instead."""
    groups = group_neighbours(result)
    if not len(groups):
        if result.topic.filter != FilterAction():
            return _render_filter_hint("No neighbour passes the filter")
        return render_empty_state("No neighbours", "The graph links this entity to nothing.")
    direction, _, relation_iri = (view.group or "").partition(" ")
    expanded_index = groups.find_group_index(relation_iri, direction == "in") if relation_iri else None
    page_index = view.page if expanded_index is None else expanded_index // GROUP_PAGE_SIZE
    indices, pager = paginate_items(len(groups), page_index, GROUP_PAGE_SIZE, group=None)
    phrase_counts = Counter(describe_relation(groups.get_relation(index), result.language) for index in indices)
    sections = [_render_group(groups, index, view, index == expanded_index, phrase_counts) for index in indices]
    return [html.Div(**PAGE_START, key="start") if pager and expanded_index is None else None, *sections, pager]


def _render_group(
    groups: NeighbourGroups, group_index: int, view: ViewState, is_expanded: bool, phrase_counts: Counter[str]
) -> Component:
    """A symmetric relation has one phrase for both directions, so the incoming group then gets a qualifier."""
    result, relation, nodes = groups.result, groups.get_relation(group_index), groups.members[group_index]
    group_key = format_group_key(relation)
    preview = ", ".join(result.graph.get_label(node, result.language) for node in nodes[:PREVIEW_SIZE].tolist())
    toggle = {"group": None, "page": group_index // GROUP_PAGE_SIZE} if is_expanded else {"group": group_key, "page": 0}
    is_ambiguous = relation.incoming and phrase_counts[describe_relation(relation, result.language)] > 1
    heading = html.Button(
        [
            render_relation_tag(relation, result.language),
            html.Small("(stated by them)") if is_ambiguous else None,
            html.Span(truncate_text(preview, 90), className="preview"),
            html.B(_format_group_size(result, relation, len(nodes))),
        ],
        className="group-heading",
        **build_aria_attributes(expanded=is_expanded),
        **build_view_attributes(**toggle, fetch_limit=0),
    )
    if not is_expanded:
        return html.Section(heading, className="group", key=group_key)
    members = groups.list_members(group_index, view.fetch_limit)
    children = [
        heading,
        render_group_actions(result, relation, nodes),
        _render_page(members, view, shows_relations=False),
        _render_fetch_button(members, view),
    ]
    return html.Section(children, className="group", key=group_key, **PAGE_START)


def _format_group_size(result: TopicResult, relation: Relation, listed_count: int) -> str:
    """Show the size of a sampled relation in the full graph, which is unknown under a type filter."""
    coverage = result.coverage
    size = coverage.relation_sizes.get((relation.iri, relation.incoming))
    if size is None or not coverage.sample:
        return f"{listed_count:,}"
    if result.topic.filter.type:
        return f"{listed_count:,}+"
    return f"{max(size, listed_count):,}" + "+" * coverage.at_least


def _render_fetch_button(members: NeighbourList, view: ViewState) -> Component | None:
    """Offer to request more members of the expanded group, while the remote graph may have any."""
    if not is_remote_sample(members.result) or (view.fetch_limit and not members.has_more):
        return None
    if view.fetch_limit >= MAX_FETCH_LIMIT:
        return html.P("Search by name to find any other.", className="list-note")
    limit = min(max(view.fetch_limit, len(members.nodes)) + FETCH_STEP, MAX_FETCH_LIMIT)
    label = f"Load more from {members.result.source.title}"
    return html.Button(label, className="button fetch-more", **build_view_attributes(fetch_limit=limit))


def _render_matches(result: TopicResult, view: ViewState) -> Content:
    matches = search_neighbours(result, view.query, FETCH_STEP)
    if not (len(matches) or matches.hidden_count or matches.notice):
        if is_remote_sample(result) and result.topic.filter != FilterAction():
            return _render_filter_hint("No neighbour with that name passes the filter")
        advice = "To go anywhere in the graph, use the search at the top."
        return render_empty_state("No neighbour has that name", advice)
    hint = _render_filter_hint(f"The filter hides {format_count(matches.hidden_count, 'matching neighbour')}")
    return [
        html.Div(**PAGE_START),
        _render_page(matches, view, shows_relations=True),
        html.P("There may be more. Type more of the name.", className="list-note") if matches.has_more else None,
        hint if matches.hidden_count else None,
    ]


def _render_page(neighbours: NeighbourList, view: ViewState, shows_relations: bool) -> Content:
    indices, pager = paginate_items(len(neighbours), view.page, PAGE_SIZE)
    matches = (neighbours[index] for index in indices)
    rows = [_render_row(neighbours.result, match.entity, match.relation, shows_relations) for match in matches]
    notice = html.P(neighbours.notice, className="list-note", role="status") if neighbours.notice else None
    return [html.Ul(rows, className="rows"), pager, notice]


def _render_filter_hint(heading: str) -> Component:
    clear = html.Button("Clear the filter", className="button", **build_action_attributes("filter"))
    return html.Div([html.H2(heading), clear], className="empty")


def _render_row(result: TopicResult, entity: Entity, relation: Relation, shows_relation: bool) -> Component:
    is_core = result.state.find_topic_index(entity.id) is not None
    is_dismissed = any(entity.id in topic.dismissed for topic in result.state.topics)
    statuses = {"a core": is_core, "explored": entity.id in result.topic.clicked, "dismissed": is_dismissed}
    status = next((html.Em(name) for name, applies in statuses.items() if applies), None)
    relation_tag = render_relation_tag(relation, result.language) if shows_relation else None
    body = [
        html.Span([relation_tag, html.Strong(truncate_text(entity.label, 200)), status]),
        html.Span(truncate_text(entity.description, 200), className="description"),
    ]
    link = {"relation": relation.iri, "incoming": relation.incoming}
    return html.Li(
        [
            html.Button(body, className="explore", **build_action_attributes("click", entity=entity.id, link=link)),
            render_neighbour_actions(entity, can_dismiss=not is_core and not is_dismissed, link=link),
        ],
        className="row",
        **build_entity_attributes(entity.id),
    )

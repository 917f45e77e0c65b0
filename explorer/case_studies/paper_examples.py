"""The three sessions of the paper's Table V on the starter graph, with the suggestions that the paper prints."""

from explorer.case_studies.table import Case, CaseTable
from kg_cache import Source
from kg_cache.starter import build_iri
from recommender import Session, Topic

# Each topic is its core, then its clicks. A lower-case name stands for the core's literal with that relation.
PAPER_ROWS = (
    (
        (
            ("Chungking Express", "Hong Kong Film Award", "Faye Wong", "Tony Leung Chiu-wai"),
            ("Tony Leung Chiu-wai", "birth date", "Infernal Affairs", "Happy Together (1997 film)"),
            ("Happy Together (1997 film)", "Leslie Cheung", "Singer", "Farewell My Concubine (film)"),
            ("Farewell My Concubine (film)",),
        ),
        ("Chen Kaige", "Release time", "Golden Palm Award"),
    ),
    (
        (
            ("Julia Stiles", "10 Things I Hate About You", "Dexter (TV series)", "The Bourne Ultimatum (film)"),
            ("The Bourne Ultimatum (film)", "release date", "Matt Damon"),
            ("Matt Damon",),
        ),
        ("Harvard University", "Cambridge", "Good Will Hunting"),
    ),
    (
        (
            ("Sean Penn", "Yale University", "Mystic River (film)", "Academy Award for Best Actor", "Robin Wright"),
            ("Robin Wright", "Golden Globe Award for Best Actress – Television Series Drama", "Forrest Gump"),
            ("Forrest Gump", "Robert Zemeckis", "Academy Award for Best Picture", "Tom Hanks"),
            ("Tom Hanks",),
        ),
        ("The Philadelphia Story", "Saving Private Ryan", "Academy Award for Best Actor"),
    ),
)


def build_paper_table(starter: Source) -> CaseTable:
    """As in the paper, every other neighbour of a finished topic counts as ignored (Eq. 1)."""
    rows = (
        Case(
            graph_key=starter.key,
            graph_title=starter.title,
            request=Session(topics=tuple(_build_topic(starter, *names) for names in topics)),
            paper_suggestions=paper_suggestions,
        )
        for topics, paper_suggestions in PAPER_ROWS
    )
    return CaseTable(rows=tuple(rows))


def _build_topic(starter: Source, core_name: str, *clicked_names: str) -> Topic:
    core = build_iri(core_name)
    graph = starter.get_neighbourhood_graph(core)
    node = graph.get_node(core)
    relation_ids = graph.directed_relation_ids[graph.edges.get_row_slice(node)].tolist()
    literal_by_relation = {
        graph.get_relation(relation_id).label: graph.ids[neighbour]
        for neighbour, relation_id in zip(graph.edges[node].tolist(), relation_ids, strict=True)
        if graph.is_literal[neighbour]
    }
    clicked = (literal_by_relation[name] if name[0].islower() else build_iri(name) for name in clicked_names)
    return Topic(core=core, clicked=tuple(clicked))

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.graph_queries import EX, get_edges, read_turtle

STATEMENTS = [
    ':ada :address [ :street "Main Street"; :town [ :zip 1 ] ] .',
    ':bob :address [ :street "Main Street"; :town [ :zip 1 ] ] .',
    ':cy :address [ :street "Main Street"; :town [ :zip 2 ] ] .',
    ':dee :knows _:x . _:x foaf:name "Xan"; :knows _:y . _:y :knows _:x .',
]


def get_blank_ids(directory, statements):
    """Return the ids of the blank nodes within two steps of each named subject."""
    graph, blank_ids = read_turtle(directory, "\n".join(statements)).graph, {}
    for statement in statements:
        ((_, first),) = get_edges(graph, EX + statement.split()[0][1:])
        blank_ids[statement] = {first.id} | {end.id for _, end in get_edges(graph, first.id) if end.id[0] == "_"}
    return blank_ids


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(STATEMENTS), min_size=1, unique=True))
def test_ids_do_not_depend_on_other_statements_or_their_order(tmp_path_factory, statements):
    directory = tmp_path_factory.mktemp("graph")

    assert get_blank_ids(directory, statements).items() <= get_blank_ids(directory, STATEMENTS).items()


def test_equal_blank_nodes_stay_distinct(tmp_path):
    assert len(set().union(*get_blank_ids(tmp_path, STATEMENTS).values())) == 8
    assert len(get_edges(read_turtle(tmp_path, ":a :p [ :q 1 ], [ :q 1 ] .").graph, EX + "a")) == 2


def test_named_blank_node_keeps_its_id_when_its_contents_change(tmp_path):
    sources = (read_turtle(tmp_path, f'[ schema:name "Ran"; :year {year} ] .') for year in (1984, 1985))

    assert len({source.search("Ran")[0].id for source in sources}) == 1

from itertools import combinations

from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.web.graph_views.chain import lay_out_ribbon

trees = st.lists(st.integers(0, 3), max_size=30).map(
    lambda distances: [None, *(max(index - distance, 0) for index, distance in enumerate(distances))]
)


def test_linear_chain_winds_over_rows():
    cells = lay_out_ribbon([None, 0, 1, 2, 3, 4], column_count=3)
    assert cells == [(0, 0), (1, 0), (2, 0), (2, 1), (1, 1), (0, 1)]


@settings(derandomize=True, deadline=None)
@given(trees, st.sampled_from([2, 4]))
def test_edges_of_different_parents_never_share_a_lane(parent_indices, column_count):
    cells = lay_out_ribbon(parent_indices, column_count)
    edges = [(cells[parent], cells[index]) for index, parent in enumerate(parent_indices) if parent is not None]

    assert len(set(cells)) == len(cells)
    for (start, end), (other_start, other_end) in combinations(edges, 2):
        if start == other_start or {start.x, end.x} != {other_start.x, other_end.x}:
            continue
        (top, bottom), (other_top, other_bottom) = sorted(
            [sorted((start.y, end.y)), sorted((other_start.y, other_end.y))]
        )
        is_nested_fold = start.x == end.x and top < other_top and other_bottom < bottom
        assert bottom < other_top or is_nested_fold

from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.web.graph_views.session_layout import GROUP_RADIUS, SLOT_COUNT, get_slot_offset, lay_out_topics


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 50), max_size=50))
def test_new_topics_take_free_cells_and_move_no_earlier_topic(choices):
    parent_indices = (None, *(choice % (index + 1) for index, choice in enumerate(choices)))
    centres = lay_out_topics(parent_indices)

    assert len(set(centres)) == len(centres)
    assert lay_out_topics(parent_indices[: len(centres) // 2]) == centres[: len(centres) // 2]


def test_slots_are_distinct_and_inside_the_group():
    offsets = [get_slot_offset(slot) for slot in range(SLOT_COUNT)]

    assert len(set(offsets)) == SLOT_COUNT
    assert all((x / GROUP_RADIUS.x) ** 2 + (y / GROUP_RADIUS.y) ** 2 < 1 for x, y in offsets)

import json

import pytest

from explorer.services.neighbours import group_neighbours, search_neighbours
from explorer.web.panels.neighbours import GROUP_PAGE_SIZE, render_neighbours_panel
from explorer.web.view_state import ViewState
from kg_cache import open_graph
from tests.support.sessions import Tab, create_service


def open_hub(directory, statements):
    (directory / "hub.ttl").write_text("@prefix : <urn:> .\n" + statements)
    return Tab(create_service([open_graph(directory / "hub.ttl")], directory), "urn:hub")


def test_groups_are_largest_first_and_hold_every_link(tmp_path):
    groups = group_neighbours(
        open_hub(tmp_path, ":hub :knows :ann, :bob, :cy; :likes :ann . :bob :likes :hub .").result
    )

    members = {
        (groups.get_relation(index).iri, groups.get_relation(index).incoming): sorted(
            match.entity.id for match in groups.list_members(index)
        )
        for index in range(len(groups))
    }

    assert list(members.items()) == [
        (("urn:knows", False), ["urn:ann", "urn:bob", "urn:cy"]),
        (("urn:likes", False), ["urn:ann"]),
        (("urn:likes", True), ["urn:bob"]),
    ]


def test_search_counts_the_matches_that_the_filter_hides(tmp_path):
    tab = open_hub(tmp_path, ":hub :knows :anna; :likes :annette, :bob .")
    tab.send_action("filter", relation="urn:knows")

    matches = search_neighbours(tab.result, "ann", fetch_limit=0)

    assert ([match.entity.id for match in matches], matches.hidden_count) == (["urn:anna"], 1)


@pytest.mark.parametrize("view", [{}, {"page": 19}, {"group": "out urn:p1999"}])
def test_panel_renders_one_page_of_many_relations(tmp_path, view):
    tab = open_hub(tmp_path, "".join(f":hub :p{index:04} :n{index} .\n" for index in range(2000)))

    panel = json.dumps(render_neighbours_panel(tab.result, ViewState(**view)))

    assert panel.count("group-heading") == GROUP_PAGE_SIZE
    assert ("urn:p1999" in panel) == bool(view)

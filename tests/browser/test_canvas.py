"""The graph views, measured in the browser on generated sessions."""

import csv
import io
import json
from itertools import combinations
from random import Random

import pytest
from playwright.sync_api import expect

from tests.support.browser import CYTOSCAPE_JS, IMAGE_HOST_URL, run_server

LAPTOP = {"width": 1366, "height": 768}
PHONE = {"width": 390, "height": 760}
ENTITY_COUNT = 400
NAME_PATTERNS = [
    "Lyon {}",
    "Academy Award for Best Achievement number {} in Sound Editing",
    "WWW MEMORANDUM {}",
    "中华人民共和国第{}届全国人民代表大会常务委员会",
    "Donaudampfschifffahrtsgesellschaftskapitän{}",
]
PARENTS_BY_SHAPE = {
    "chain": range(9),
    "star": [0] * 9,
    "binary": [index // 2 for index in range(9)],
    "comb": [0, 0, 2, 2, 4, 4, 6, 6, 8],
    "forty": [max(index - index % 3, 0) for index in range(39)],
}
GET_LABELS_JS = f"""() => {CYTOSCAPE_JS}.elements().filter(element => element.style('label')).map(element => {{
    const options = {{includeNodes: false, includeEdges: false, includeOverlays: false, includeUnderlays: false}};
    const {{x1, y1, x2, y2}} = element.renderedBoundingBox(options);
    const size = element.numericStyle('font-size') * element.cy().zoom();
    return {{text: element.style('label'), size, box: [x1, y1, x2, y2]}};
}})"""
# Cytoscape pads the bounding box of a label, for antialiasing and for the label's background.
LABEL_PADDING = 5


def get_iri(index):
    return f"http://example.org/e{index}"


def list_neighbours(index):
    """Each entity links to the next thirty."""
    return [(index + step) % ENTITY_COUNT for step in range(1, 31)]


@pytest.fixture(scope="module")
def generated_server(tmp_path_factory):
    directory, rng = tmp_path_factory.mktemp("canvas"), Random(0)
    relations = ["knows", "locatedInTheAdministrativeTerritorialEntity", *(f"relation{index}" for index in range(40))]
    lines = []
    for index in range(ENTITY_COUNT):
        name = NAME_PATTERNS[index % len(NAME_PATTERNS)].format(index)
        lines.append(f'<{get_iri(index)}> <http://www.w3.org/2000/01/rdf-schema#label> "{name}" .')
        for neighbour in list_neighbours(index):
            relation = rng.choice(relations[: (42, 1, 4)[index // 100 % 3]])
            lines.append(f"<{get_iri(index)}> <http://example.org/{relation}> <{get_iri(neighbour)}> .")
    (directory / "generated.nt").write_text("\n".join(lines), encoding="utf-8")
    with run_server(directory, "--graph", directory / "generated.nt") as process:
        yield process


@pytest.fixture
def open_session(visit, generated_server):
    def open_session(topics, viewport=LAPTOP):
        explorer = visit(generated_server.url, viewport=viewport)
        explorer.drop_file("session.jsonl", json.dumps({"topics": topics}))
        explorer.page.wait_for_selector("body[data-session]")
        explorer.wait_until_idle()
        return explorer

    return open_session


def build_topics(parent_indices, seed=0):
    """Return a session in which each topic is opened from its parent and has up to six more clicks."""
    rng, cores, clicks, used = Random(seed), [0], [[]], {0}
    for parent in parent_indices:
        core = rng.choice([index for index in list_neighbours(cores[parent]) if index not in used])
        cores.append(core)
        clicks[parent].append(core)
        clicks.append([])
        used.add(core)
    for core, clicked in zip(cores, clicks, strict=True):
        clicked += rng.sample([index for index in list_neighbours(core) if index not in cores], rng.randrange(7))
    return [
        {
            "core": get_iri(core),
            "clicked": list(map(get_iri, clicked)),
            "ignored": [],
            "number": number,
            "parent": parent,
        }
        for number, (core, clicked, parent) in enumerate(zip(cores, clicks, [None, *parent_indices], strict=True))
    ]


def assert_labels_are_readable(explorer):
    labels = explorer.page.evaluate(GET_LABELS_JS)
    assert min(label["size"] for label in labels) >= 11
    for first, second in combinations(labels, 2):
        width = min(first["box"][2], second["box"][2]) - max(first["box"][0], second["box"][0])
        height = min(first["box"][3], second["box"][3]) - max(first["box"][1], second["box"][1])
        assert min(width, height) <= LABEL_PADDING, (first, second)


def assert_all_nodes_are_in_view(explorer):
    canvas = explorer.page.locator("#canvas").bounding_box()
    for node in explorer.get_nodes():
        left, top, right, bottom = node["box"]
        assert canvas["x"] - LABEL_PADDING <= left < right <= canvas["x"] + canvas["width"] + LABEL_PADDING, node
        assert canvas["y"] - LABEL_PADDING <= top < bottom <= canvas["y"] + canvas["height"] + LABEL_PADDING, node


def get_edge_ends(explorer, selector, field):
    ends = f"edge.connectedNodes().map(node => node.data('{field}'))"
    return explorer.page.evaluate(f"{CYTOSCAPE_JS}.edges('{selector}').map(edge => {ends})")


def get_positions(explorer):
    return {node["entity"]: node["position"] for node in explorer.get_nodes()}


@pytest.mark.parametrize("core", [0, 130, 240], ids=["many relations", "one relation", "four relations"])
def test_topic_of_25_neighbours_is_readable_and_writes_each_relation_once(open_session, core):
    clicked = [get_iri(index) for index in list_neighbours(core)[:17]]
    explorer = open_session([{"core": get_iri(core), "clicked": clicked}])

    assert_labels_are_readable(explorer)
    assert_all_nodes_are_in_view(explorer)
    phrases = [node["title"] for node in explorer.get_nodes(".relation")]
    assert len(phrases) == len(set(phrases))
    collapsed_count = sum(int(node["title"].split()[0]) for node in explorer.get_nodes(".summary"))
    assert len(explorer.get_nodes(".context, .suggestion")) + collapsed_count == 25
    labels = explorer.get_node_labels()
    assert len(labels) == len(set(labels))

    explorer.page.set_viewport_size(PHONE)
    explorer.page.wait_for_function(f"{CYTOSCAPE_JS}.nodes('.core').id()?.startsWith('narrow')")
    explorer.wait_until_idle()
    assert_labels_are_readable(explorer)


def test_summary_row_expands_the_context_and_the_minimap_appears(open_session):
    explorer = open_session([{"core": get_iri(130), "clicked": list(map(get_iri, list_neighbours(130)))}])
    (summary,) = explorer.get_nodes(".summary")
    assert explorer.page.locator("#minimap").is_hidden()

    explorer.click_node(summary["id"])

    assert len(explorer.get_nodes(".context")) == 30
    assert_labels_are_readable(explorer)
    assert explorer.page.locator("#minimap").is_visible()


@pytest.mark.parametrize("shape", PARENTS_BY_SHAPE)
def test_chain_and_network_are_readable_at_every_zoom(open_session, shape):
    topics = build_topics(PARENTS_BY_SHAPE[shape])
    explorer = open_session(topics)
    assert_labels_are_readable(explorer)

    explorer.click_button("Chain")
    assert_labels_are_readable(explorer)
    steps = get_edge_ends(explorer, ".step", "topic")
    assert [sorted(step) for step in steps] == [[topic["parent"], topic["number"]] for topic in topics[1:]]

    explorer.click_button("Session", within="#toolbar")
    collected = {entity for topic in topics for entity in (topic["core"], *topic["clicked"])}
    assert sorted(node["entity"] for node in explorer.get_nodes()) == sorted(collected)
    if len(topics) == 10:
        assert len(explorer.get_nodes(".stop.named")) == 10
        assert_all_nodes_are_in_view(explorer)
    for button in ("Zoom out", "Zoom in", "Zoom in", "Zoom in", "Zoom in"):
        assert_labels_are_readable(explorer)
        explorer.click_button(button)


def test_network_keeps_positions_and_has_the_edges_of_the_export(open_session):
    explorer = open_session(build_topics(PARENTS_BY_SHAPE["comb"]))
    explorer.click_button("Session", within="#toolbar")
    old_positions = get_positions(explorer)

    explorer.page.locator(".card .explore").first.click()
    explorer.wait_until_idle()

    assert old_positions.items() < get_positions(explorer).items()
    pairs = get_edge_ends(explorer, "edge", "entity")
    rows = csv.DictReader(io.StringIO(explorer.export_session("CSV").decode("utf-8-sig")))
    assert set(map(frozenset, pairs)) == {frozenset((row["subject"], row["object"])) for row in rows}


def test_connect_draws_whole_paths_in_view(open_session):
    explorer = open_session([{"core": get_iri(0)}])
    explorer.click_button("Connect")
    explorer.page.fill("#connect-search", "Lyon 55")
    explorer.page.locator("#connect-results [data-query] button", has_text="Lyon 55").first.click()
    explorer.wait_until_idle()

    listed_names = set(explorer.page.locator("#paths .path strong").all_inner_texts())
    assert {node["title"] for node in explorer.get_nodes()} == listed_names >= {"Lyon 0", "Lyon 55"}
    assert_all_nodes_are_in_view(explorer)
    assert_labels_are_readable(explorer)


def test_keyboard_reaches_every_node_and_edge_and_shows_whole_names(open_session):
    explorer = open_session(build_topics(PARENTS_BY_SHAPE["binary"][:4]))
    explorer.click_button("Chain")
    page, titles = explorer.page, [node["title"] for node in explorer.get_nodes()]
    page.keyboard.press("Tab")
    page.locator("#canvas").focus()

    visited_titles, visited_edges = set(), set()
    for _ in titles:
        page.keyboard.press("ArrowDown")
        visited_titles.add(page.inner_text("#graph-tooltip strong"))
        for _ in range(4):
            page.keyboard.press("ArrowRight")
            visited_edges.add(page.text_content("#live-region"))

    assert visited_titles == set(titles)
    assert visited_edges == {" ".join(edge) for edge in explorer.get_edges()}
    page.keyboard.press("ArrowDown")
    title = page.inner_text("#graph-tooltip strong")
    page.keyboard.press("Enter")
    explorer.wait_until_idle()
    assert [node["title"] for node in explorer.get_nodes(".core")] == [title]


def test_node_whose_picture_fails_to_load_shows_its_icon(visit, generated_server):
    explorer = visit(generated_server.url)
    explorer.page.route(IMAGE_HOST_URL + "missing.jpg", lambda route: route.abort())
    images = [f"<urn:{name}> <http://schema.org/image> <{IMAGE_HOST_URL}{name}.jpg> ." for name in ("core", "missing")]
    explorer.drop_file("pictures.nt", "\n".join(["<urn:core> <urn:knows> <urn:missing> .", *images]))
    explorer.search_and_select("urn:core", "core")

    get_image_js = f"selector => {CYTOSCAPE_JS}.nodes(selector).style('background-image')"
    explorer.page.wait_for_function(f"({get_image_js})('.suggestion').startsWith('blob:')")
    assert explorer.page.evaluate(get_image_js, ".core") == IMAGE_HOST_URL + "core.jpg"
    expect(explorer.page.locator("#details img")).to_be_visible()

    explorer.open_neighbour_topic("missing")

    expect(explorer.page.locator("#details img[src$='missing.jpg']")).to_have_attribute("hidden", "")

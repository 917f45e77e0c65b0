"""These tests fail when dash-cytoscape changes an internal that assets/modules/cytoscape-adapter.mjs depends on."""

from tests.support.browser import CYTOSCAPE_JS

# dash-cytoscape debounces its copies into Dash's store by at most 100 ms. A timer that is set later fires later.
WAIT_FOR_DEBOUNCE_JS = "new Promise(resolve => setTimeout(resolve, 250))"


def read_canvas_props(explorer):
    explorer.page.evaluate(WAIT_FOR_DEBOUNCE_JS)
    return explorer.page.evaluate("JSON.parse(JSON.stringify(dash_component_api.getLayout('canvas').props))")


def test_canvas_draws_exactly_the_elements_prop(explorer):
    explorer.search_and_select("Tom Hanks")
    explorer.click_node("Forrest Gump")
    elements = read_canvas_props(explorer)["elements"]
    drawn_ids = explorer.page.evaluate(f"{CYTOSCAPE_JS}.elements().map(element => element.id())")
    assert len(drawn_ids) > 9
    assert sorted(element["data"]["id"] for element in elements) == sorted(drawn_ids)
    assert all("classes" in element for element in elements), "dash-cytoscape overwrote the elements prop"


def test_pointer_and_viewport_events_are_not_copied_into_the_dash_store(explorer):
    explorer.search_and_select("Tom Hanks")
    props_before = read_canvas_props(explorer)
    explorer.click_node("Forrest Gump")
    explorer.click_button("Zoom in")
    props = read_canvas_props(explorer)
    assert {name for name in props if props[name] != props_before.get(name)} == {"elements"}


def test_bundled_library_creates_a_second_instance_with_svg_export(explorer):
    script = """async () => {
        const { createCytoscape, getCytoscape } = await import("/assets/modules/cytoscape-adapter.mjs");
        const cy = await getCytoscape();
        const copy = createCytoscape(cy, { elements: [{ data: { id: "a" } }] });
        return [copy !== cy, copy.nodes().length, typeof copy.svg];
    }"""
    assert explorer.page.evaluate(script) == [True, 1, "function"]


def test_renderer_draws_a_small_graph_directly(explorer):
    explorer.page.evaluate(f"""() => {{
        const renderer = {CYTOSCAPE_JS}.renderer();
        const drawElements = renderer.drawElements.bind(renderer);
        renderer.drawElements = (context, elements) => {{
            window.drawnCount = elements.length;
            drawElements(context, elements);
        }};
    }}""")
    explorer.search_and_select("Tom Hanks")
    assert explorer.page.evaluate("window.drawnCount") == explorer.page.evaluate(f"{CYTOSCAPE_JS}.elements().length")

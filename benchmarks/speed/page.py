"""Time the page in Chromium, from an input event to the first frame after its response is rendered."""

import time

from benchmarks.speed.commands import read_peak_megabytes
from benchmarks.speed.datasets import Dataset
from benchmarks.speed.timing import Timings, format_durations, measure_milliseconds
from recommender.data.session_files import serialize_session
from tests.support.browser import ExplorerPage, launch_chromium, run_server

# The body has the attribute `data-busy` from a click until its response is in the DOM.
CLICK_TO_PAINT_JS = """selector => new Promise(resolve => {
    const observer = new MutationObserver(() => {
        if (document.body.hasAttribute("data-busy")) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - startTime)));
    });
    observer.observe(document.body, {attributeFilter: ["data-busy"]});
    const startTime = performance.now();
    document.querySelector(selector).click();
})"""
KEY_TO_PAINT_JS = """query => new Promise(resolve => {
    const [input, results] = ["start-search", "start-results"].map(id => document.getElementById(id));
    const startTime = performance.now();
    const observer = new MutationObserver(() => {
        if (results.firstElementChild?.dataset.query !== query) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - startTime)));
    });
    observer.observe(results, {childList: true, subtree: true, attributes: true});
    input.focus();
    document.execCommand("insertText", false, query.at(-1));
})"""
PAUSE_MS = 300
QUERY = "robert zemeckis director"
SELECTOR_BY_FEATURE = {
    "dismiss": ".card .icon-dismiss",
    "undo": "#undo",
    "Why?, opened and closed": ".card .why",
    "a new core": ".card .icon-core",
    "the interests panel": "#show-interests",
    "the memory panel": "#tab-memory",
}


def measure_timings(dataset: Dataset) -> Timings:
    session, hub = dataset.long_session, dataset.find_entities_by_degree(20_000, 1)[0]
    with launch_chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.wait_for_timeout(2000)  # Chromium's own start-up work must not be measured
        start_time = time.perf_counter()
        with run_server(dataset.work_directory, "--graph", dataset.graph_argument) as server:
            explorer = ExplorerPage(page, server.url)
            yield "start to first page", format_durations([1000 * (time.perf_counter() - start_time)])
            explorer.search_and_select("Tom Hanks")
            yield "start to first list", format_durations([1000 * (time.perf_counter() - start_time)])
            yield "click, up to 50 nodes", _measure_clicks(explorer, ".card .explore", 41)
            explorer.search_and_select("Forrest Gump")
            for feature, selector in SELECTOR_BY_FEATURE.items():
                yield feature, _measure_clicks(explorer, selector, 6)
            page.goto(f"{server.url}?entity={hub}")
            explorer.wait_until_idle()
            yield "click at the largest hub, up to 20,000", _measure_clicks(explorer, ".card .explore", 20)
            yield "its list of all neighbours", _measure_clicks(explorer, "#tab-neighbours", 5)
            page.goto(server.url)
            explorer.wait_until_idle()
            prefixes = (QUERY[: length + 1] for length in range(len(QUERY)))
            yield (
                "search, key to paint",
                format_durations(_measure_ms(explorer, KEY_TO_PAINT_JS, prefix) for prefix in prefixes),
            )
            explorer.drop_file("long.jsonl", serialize_session(session))
            page.wait_for_url("**/s/*")
            for view_name in ("topic", "session"):
                page.click(f"#tab-{view_name}")
                explorer.wait_until_idle()
                yield f"click in 40 topics, {view_name} view", _measure_clicks(explorer, ".card .explore", 5)
            yield (
                "loading the case studies",
                format_durations([measure_milliseconds(ExplorerPage, page, server.url + "cases")]),
            )
            yield "the server's peak memory", f"{read_peak_megabytes(server.pid):,} MB"


def _measure_clicks(explorer: ExplorerPage, selector: str, click_count: int) -> str:
    """Click `selector` up to `click_count` times, while it matches an element."""
    return format_durations(
        _measure_ms(explorer, CLICK_TO_PAINT_JS, selector)
        for _ in range(click_count)
        if explorer.page.locator(selector).count()
    )


def _measure_ms(explorer: ExplorerPage, script: str, argument: str) -> float:
    explorer.page.wait_for_timeout(PAUSE_MS)
    return float(explorer.page.evaluate(script, argument))

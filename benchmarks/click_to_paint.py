"""Compare click-to-paint latency between this checkout and another, with their clicks interleaved in one browser.

python -m benchmarks.click_to_paint DATA_DIRECTORY OTHER_CHECKOUT
"""

import os
import sys
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean, median
from typing import Annotated

import typer
from playwright.sync_api import Browser

from benchmarks.speed.datasets import Dataset, load_dataset
from benchmarks.speed.page import CLICK_TO_PAINT_JS
from recommender.data.session_files import serialize_session
from tests.support.browser import REPOSITORY_ROOT, ExplorerPage, launch_chromium, run_server

FIRST_CARD = ".card .explore"
PAUSE_MS = 200  # longer than a debounce timer of dash-cytoscape, so that deferred work counts as browser CPU
CLICKS_PER_SESSION = 12  # a topic then has 9 to 20 neighbours on the canvas
WARM_UP_CLICKS = 3


@dataclass
class Checkout:
    """A running checkout, its browser tab, and its measurements in milliseconds by scenario."""

    url: str
    explorer: ExplorerPage
    latencies: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    cpu_times: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))

    def __post_init__(self) -> None:
        self._devtools = self.explorer.page.context.new_cdp_session(self.explorer.page)
        self._devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def open_entity(self, entity_id: str) -> None:
        self.explorer.page.goto(f"{self.url}?entity={entity_id}")
        self._wait_for_list()

    def import_session(self, text: str, tab_id: str) -> None:
        self.explorer.page.goto(self.url)
        self.explorer.wait_until_idle()
        self.explorer.drop_file("session.jsonl", text)
        self._wait_for_list()
        self.explorer.page.click(f"#{tab_id}")
        self.explorer.wait_until_idle()

    def measure_click(self, scenario: str) -> None:
        cpu_before = self._read_cpu_ms()
        self.latencies[scenario].append(self.explorer.page.evaluate(CLICK_TO_PAINT_JS, FIRST_CARD))
        self.explorer.page.wait_for_timeout(PAUSE_MS)
        self.cpu_times[scenario].append(self._read_cpu_ms() - cpu_before)

    def _wait_for_list(self) -> None:
        self.explorer.page.wait_for_selector(FIRST_CARD, timeout=120_000)
        self.explorer.wait_until_idle()

    def _read_cpu_ms(self) -> float:
        """Return the CPU time of the tab's main thread."""
        metrics = self._devtools.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")


def start_checkout(stack: ExitStack, browser: Browser, root: Path, graph: str, data_directory: Path) -> Checkout:
    options = {"command": (sys.executable, root / "app.py"), "cwd": root, "env": os.environ | {"PYTHONPATH": str(root)}}
    server = stack.enter_context(run_server(data_directory, "--graph", graph, **options))
    page = browser.new_page(viewport={"width": 1366, "height": 768})
    return Checkout(server.url, ExplorerPage(page, server.url))


def measure_interleaved(checkouts: list[Checkout], scenario: str, click_count: int = CLICKS_PER_SESSION) -> None:
    for index in range(click_count):
        for checkout in checkouts[:: 1 if index % 2 else -1]:
            checkout.measure_click(scenario)


def run_scenarios(checkouts: list[Checkout], dataset: Dataset, round_count: int) -> None:
    cores = {
        "ordinary core": dataset.source.search("Tom Hanks")[0].id,
        "largest hub": dataset.graph.ids[int(dataset.graph.degree.argmax())],
    }
    for round_index in range(round_count):
        for scenario, core in cores.items():
            for checkout in checkouts:
                checkout.open_entity(core)
            measure_interleaved(checkouts, "warm-up", WARM_UP_CLICKS)
            measure_interleaved(checkouts, scenario)
        for scenario, tab_id in (("40 topics, topic view", "tab-topic"), ("40 topics, session view", "tab-session")):
            # Importing the same content twice opens the same session, so each import gets another K.
            k = 8 + round_index * 2 + (tab_id == "tab-session")
            for checkout in checkouts:
                checkout.import_session(serialize_session(dataset.long_session.with_settings(k=k)), tab_id)
            measure_interleaved(checkouts, "warm-up", WARM_UP_CLICKS)
            measure_interleaved(checkouts, scenario)


def print_table(current: Checkout, other: Checkout) -> None:
    print("| Median click to paint | Other | This | Ratio | Browser CPU, other | Browser CPU, this |")
    print("|---|--:|--:|--:|--:|--:|")
    for scenario in list(current.latencies)[1:]:
        before, after = median(other.latencies[scenario]), median(current.latencies[scenario])
        cpu_cells = " | ".join(f"{mean(checkout.cpu_times[scenario]):.0f} ms" for checkout in (other, current))
        print(f"| {scenario} | {before:.0f} ms | {after:.0f} ms | {after / before:.2f} | {cpu_cells} |")


def compare_checkouts(
    data_directory: Annotated[Path, typer.Argument(help="Contains wikidata.nt.gz.")],
    other_checkout: Annotated[Path, typer.Argument(help="A checkout of the commit to compare with.")],
    round_count: Annotated[int, typer.Option("--rounds", help=f"Of {CLICKS_PER_SESSION} clicks a scenario.")] = 2,
    work_directory: Annotated[Path | None, typer.Option("--work", help="Keep the graph indexes here.")] = None,
) -> None:
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with ExitStack() as stack:
        work_directory = (work_directory or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        work_directory.mkdir(parents=True, exist_ok=True)
        dataset = load_dataset("extract", data_directory, work_directory / "this")
        browser = stack.enter_context(launch_chromium())
        checkouts = [
            start_checkout(stack, browser, root, dataset.graph_argument, work_directory / name)
            for name, root in (("this", REPOSITORY_ROOT), ("other", other_checkout.resolve()))
        ]
        run_scenarios(checkouts, dataset, round_count)
        print_table(*checkouts)


if __name__ == "__main__":
    typer.run(compare_checkouts)

"""Compare Topic Trail with Reactodia, from choosing an entity to seeing its neighbours. Requires Node.js and npm.

python -m benchmarks.reactodia DATA_DIR
python -m benchmarks.reactodia DATA_DIR --endpoint http://127.0.0.1:9999/sparql

Both applications open the same entities in the same browser, through one proxy that delays each request. A step is
cold if its entity has been neither opened nor suggested since the server started. Both keep what they have cached
about other entities, and their connections. Each starts with one step that is not measured.
"""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
from playwright.sync_api import Browser

from benchmarks.agreement import add_sitelink_counts, mark_ordinary_cores
from benchmarks.reactodia_drivers import ReactodiaDriver, Step, TopicTrailDriver
from benchmarks.reactodia_endpoint import BenchmarkProxy
from kg_cache import Entity, Graph, Source, open_graph
from kg_cache.remote.fetchers.edges import HUB_EDGE_COUNT
from tests.support.browser import ExplorerPage, launch_chromium, run_server
from tests.support.engines import run_oxigraph

# The proxy rejects a User-Agent of another form, as Wikidata does.
REACTODIA_USER_AGENT = "Reactodia/0 (benchmark) Chromium/0"
# The cold steps follow one another faster than a user's would. The walk keeps Wikidata's default limits.
NO_RATE_LIMITS = {
    "TOPICTRAIL_WIKIDATA_REQUESTS_PER_MINUTE": "100000",
    "TOPICTRAIL_WIKIDATA_QUERY_SECONDS_PER_MINUTE": "0",
}


@dataclass(frozen=True)
class Comparison:
    """Runs each case in a browser context and, for Topic Trail, a server with empty caches."""

    browser: Browser
    proxy: BenchmarkProxy
    source: Source
    graph: Graph
    scratch_directory: Path
    latency_seconds: float
    step_count: int
    rng: np.random.Generator

    def measure_cold_steps(self, entities: Iterable[Entity], dwell_seconds: float = 0) -> list[Step]:
        with self._open_topic_trail(NO_RATE_LIMITS) as driver:
            cold_entities = (entity for entity in entities if entity.id not in driver.cached_entities)
            return [driver.open_entity(entity, dwell_seconds) for entity in islice(cold_entities, self.step_count)]

    def measure_walk(self, pause_seconds: float) -> list[Step]:
        """Return the steps after the first of a walk. At a dead end, a new walk supplies the remaining ones."""
        steps, visited = list[Step](), set[str]()
        with self._open_topic_trail({}) as driver:
            start_entities = self.draw_ordinary_entities()
            while len(steps) < self.step_count:
                visited.add(driver.open_entity(next(start_entities)).entity)
                steps += islice(driver.walk_suggestions(visited, pause_seconds, self.rng), self.step_count - len(steps))
        self.proxy.wait_until_idle()
        return steps

    def repeat_in_reactodia(self, steps: Sequence[Step]) -> list[Step]:
        with self.browser.new_page(user_agent=REACTODIA_USER_AGENT) as page:
            page.goto(self.proxy.origin)
            page.wait_for_function("window.benchmark")
            driver = ReactodiaDriver(page, self.proxy, self.graph, self.latency_seconds)
            driver.list_neighbours(next(self.draw_ordinary_entities()).id)
            return [driver.list_neighbours(step.entity) for step in steps]

    def draw_ordinary_entities(self) -> Iterator[Entity]:
        return self._draw_entities(mark_ordinary_cores(self.graph).astype(float))

    def draw_hubs(self) -> Iterator[Entity]:
        """Draw hubs in proportion to their degree, as a walk meets them."""
        owners = self.graph.edges.get_row_indices()
        incoming_counts = np.bincount(owners[self.graph.directed_relation_ids % 2 == 1], minlength=len(self.graph))
        return self._draw_entities(self.graph.degree * (incoming_counts > HUB_EDGE_COUNT))

    def _draw_entities(self, node_weights: np.ndarray) -> Iterator[Entity]:
        """Sample without replacement, among the entities that are the first search result for their own label."""
        weights = node_weights * ~self.graph.is_literal
        for node in self.rng.choice(len(weights), np.count_nonzero(weights), replace=False, p=weights / weights.sum()):
            entity = self.graph.get_entity(node)
            if [match.id for match in self.source.search(entity.label)[:1]] == [entity.id]:
                yield entity

    @contextmanager
    def _open_topic_trail(self, settings: dict[str, str]) -> Iterator[TopicTrailDriver]:
        environment = os.environ | self.proxy.get_environment("wikidata") | self.proxy.get_environment("dbpedia")
        data_directory = tempfile.mkdtemp(dir=self.scratch_directory)
        with (
            run_server(data_directory, "--graph", "wikidata", env=environment | settings) as server,
            self.browser.new_page() as page,
        ):
            ExplorerPage(page, server.url)
            driver = TopicTrailDriver(page, self.proxy, self.graph, self.latency_seconds)
            driver.open_entity(next(self.draw_ordinary_entities()))  # waits until the server has loaded its model
            yield driver


def format_steps(steps: Sequence[Step]) -> str:
    """Format the cells of one application: the times, then the traffic before the paint and in the background."""
    median_ms, p90_ms = np.percentile([step.milliseconds for step in steps], [50, 90])
    cells = [f"{median_ms:,.0f} / {p90_ms:,.0f}"]
    for exchange_lists in (
        [step.foreground_exchanges for step in steps],
        [step.background_exchanges for step in steps],
    ):
        request_count = np.mean([len(exchanges) for exchanges in exchange_lists])
        byte_count = sum(exchange.count_bytes() for exchanges in exchange_lists for exchange in exchanges) / len(steps)
        cells.append(f"{request_count:.1f}, {byte_count / 1000:,.0f} kB")
    return "".join(f"{cell:>16}" for cell in cells)


def print_case(name: str, topic_trail_steps: Sequence[Step], reactodia_steps: Sequence[Step]) -> None:
    medians = [np.median([step.milliseconds for step in steps]) for steps in (topic_trail_steps, reactodia_steps)]
    print(f"{name}: {len(topic_trail_steps)} steps, ratio of medians {medians[0] / medians[1]:.2f}")
    print(f"  Topic Trail{format_steps(topic_trail_steps)}")
    print(f"  Reactodia  {format_steps(reactodia_steps)}", flush=True)


def print_cold_cases(comparison: Comparison, dwell_seconds: float) -> None:
    graph = comparison.graph
    steps = comparison.measure_cold_steps(comparison.draw_ordinary_entities())
    reactodia_steps = {step.entity: step for step in comparison.repeat_in_reactodia(steps)}
    print_case("ordinary entity, cold", steps, list(reactodia_steps.values()))

    entities = (graph.get_entity(graph.get_node(entity)) for entity in reactodia_steps)
    steps = comparison.measure_cold_steps(entities, dwell_seconds)
    name = f"ordinary entity, cold, highlighted for {dwell_seconds:g} s"
    print_case(name, steps, [reactodia_steps[step.entity] for step in steps])

    steps = comparison.measure_cold_steps(comparison.draw_hubs())
    print_case("hub, cold", steps, comparison.repeat_in_reactodia(steps))


def main(
    data_directory: Annotated[Path, typer.Argument(help="The directory that contains wikidata.nt.gz.")],
    endpoint: Annotated[str, typer.Option(help="An engine that serves that file. The default starts Oxigraph.")] = "",
    step_count: Annotated[int, typer.Option("--steps", min=1, help="Steps per case.")] = 20,
    latency_seconds: Annotated[float, typer.Option("--delay", help="Seconds added to each request.")] = 0.3,
    pause_seconds: Annotated[float, typer.Option("--pause", help="Seconds spent on each list of the walk.")] = 2,
    dwell_seconds: Annotated[float, typer.Option("--dwell", help="Seconds from highlight to click.")] = 0.5,
    walk_only: Annotated[bool, typer.Option("--walk-only", help="Skip the cold cases.")] = False,
    seed: int = 0,
) -> None:
    graph_file = data_directory / "wikidata.nt.gz"
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}, {latency_seconds:g} s added to each request")
    print("Times are the median / 90th percentile. Traffic is the mean per step: requests, and kB in both directions.")
    print(f"{'':13}{'ms':>16}{'before paint':>16}{'background':>16}", flush=True)
    with ExitStack() as stack:
        scratch_directory = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        # With sitelink counts, Topic Trail sends the queries that it sends to Wikidata.
        engine_url = endpoint or stack.enter_context(
            run_oxigraph(add_sitelink_counts(graph_file, scratch_directory), scratch_directory)
        )
        proxy = stack.enter_context(BenchmarkProxy(engine_url, graph_file, scratch_directory))
        source = open_graph(graph_file, scratch_directory)
        graph = source.get_full_graph()
        browser, rng = stack.enter_context(launch_chromium()), np.random.default_rng(seed)
        comparison = Comparison(browser, proxy, source, graph, scratch_directory, latency_seconds, step_count, rng)

        if not walk_only:
            print_cold_cases(comparison, dwell_seconds)
        steps = comparison.measure_walk(pause_seconds)
        print_case(f"walk with {pause_seconds:g} s pauses", steps, comparison.repeat_in_reactodia(steps))


if __name__ == "__main__":
    typer.run(main)

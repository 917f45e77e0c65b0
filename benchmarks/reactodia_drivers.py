"""Drive Topic Trail and Reactodia in Chromium, one timed step at a time."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypedDict

import numpy as np
from playwright.sync_api import Page

from benchmarks.reactodia_endpoint import BenchmarkProxy, Exchange
from benchmarks.speed.page import CLICK_TO_PAINT_JS
from kg_cache import Entity, Graph

ENTITY_CARD = "#suggestions .card:has(.icon-core)"
LIST_SUGGESTIONS_JS = f"() => [...document.querySelectorAll('{ENTITY_CARD}')].map(card => card.dataset.entity)"
TIME_CLICK_JS = f"""async selector => {{
    const clickTime = Date.now();
    await ({CLICK_TO_PAINT_JS})(selector);
    return {{clickTime, paintTime: Date.now(), neighbours: ({LIST_SUGGESTIONS_JS})()}};
}}"""
# The page prefetches the first search result once it has been highlighted for a moment. This runs in the page, so that
# without a dwell time the click precedes that prefetch.
SELECT_FIRST_RESULT_JS = f"""async dwellMs => {{
    const selector = "#start-results button";
    while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
    await new Promise(resolve => setTimeout(resolve, dwellMs));
    return ({TIME_CLICK_JS})(selector);
}}"""
# The choice and the click are in one task, because the refinement may replace the list at any moment.
FOLLOW_SUGGESTION_JS = f"""async ([visited, quantile]) => {{
    const candidates = ({LIST_SUGGESTIONS_JS})().filter(entity => !visited.includes(entity));
    const entity = candidates[Math.floor(quantile * candidates.length)];
    return entity && [entity, await ({TIME_CLICK_JS})(`{ENTITY_CARD}[data-entity="${{entity}}"] .icon-core`)];
}}"""


class PaintRecord(TypedDict):
    """What a page reports about one step. The times are Unix times in milliseconds."""

    clickTime: float
    paintTime: float
    neighbours: list[str]


@dataclass(frozen=True)
class Step:
    entity: str
    milliseconds: float
    foreground_exchanges: list[Exchange]  # those that started and ended between the click and the paint
    background_exchanges: list[Exchange]  # all others that the step caused, before or after


@dataclass
class PageDriver:
    page: Page
    proxy: BenchmarkProxy
    graph: Graph  # the endpoint's data, against which each list is checked
    latency_seconds: float

    def _get_neighbour_ids(self, entity: str) -> set[str]:
        return {self.graph.ids[node] for node in self.graph.edges[self.graph.get_node(entity)].tolist()}

    def _create_step(self, entity: str, record: PaintRecord, exchanges: Sequence[Exchange]) -> Step:
        neighbours = self._get_neighbour_ids(entity)
        # Reactodia also lists self-loops and Wikimedia's internal pages, which `graph` omits.
        if 2 * len(neighbours.intersection(record["neighbours"])) <= len(record["neighbours"]):
            raise RuntimeError(f"{self.page.url} lists {record['neighbours']}; expected neighbours of {entity}")
        step = Step(entity, record["paintTime"] - record["clickTime"], [], [])
        for exchange in exchanges:
            start_ms, end_ms = 1000 * exchange.request.arrival_time, 1000 * exchange.response_time
            is_foreground = record["clickTime"] <= start_ms and end_ms <= record["paintTime"]
            (step.foreground_exchanges if is_foreground else step.background_exchanges).append(exchange)
        return step


class ReactodiaDriver(PageDriver):
    def list_neighbours(self, entity: str) -> Step:
        """Time the list of neighbours. `entity` is on the canvas, loaded and selected, before the clock starts."""
        start_index = len(self.proxy.exchanges)
        self.page.evaluate("entity => benchmark.selectEntity(entity)", entity)
        self.proxy.wait_until_idle()
        with self.proxy.add_latency(self.latency_seconds):
            record = self.page.evaluate("benchmark.listNeighbours()")
        self.proxy.wait_until_idle()
        return self._create_step(entity, record, self.proxy.exchanges[start_index:])


@dataclass
class TopicTrailDriver(PageDriver):
    cached_entities: set[str] = field(default_factory=set)  # opened or suggested, and so possibly prefetched

    def open_entity(self, entity: Entity, dwell_seconds: float = 0) -> Step:
        """Start a session from the search box, and time its first list.

        Args:
            entity: The first search result for its own label.
            dwell_seconds: How long that result is highlighted before the click.
        """
        if "/s/" in self.page.url:
            self.page.click("header a[href='/']")
        start_index = len(self.proxy.exchanges)
        self.page.fill("#start-search", entity.label)
        with self.proxy.add_latency(self.latency_seconds):
            record = self.page.evaluate(SELECT_FIRST_RESULT_JS, 1000 * dwell_seconds)
        # The background requests are counted but not timed, so they run without the latency.
        self.page.wait_for_selector(".refinement-pending", state="detached")
        self.proxy.wait_until_idle()
        self.cached_entities.update([entity.id], record["neighbours"], self.page.evaluate(LIST_SUGGESTIONS_JS))
        return self._create_step(entity.id, record, self.proxy.exchanges[start_index:])

    def walk_suggestions(self, visited: set[str], pause_seconds: float, rng: np.random.Generator) -> Iterator[Step]:
        """Make a random suggestion the core after each pause, without pointing at it first.

        The walk adds each core to `visited` and never returns to one, because both applications would answer from their
        caches. It ends when no suggestion is left.
        """
        with self.proxy.add_latency(self.latency_seconds):
            while True:
                start_index = len(self.proxy.exchanges)
                if not (result := self.page.evaluate(FOLLOW_SUGGESTION_JS, [list(visited), rng.random()])):
                    return
                entity, record = result
                visited.add(entity)
                if not record["neighbours"] and visited.issuperset(self._get_neighbour_ids(entity)):
                    return
                time.sleep(max(record["paintTime"] / 1000 + pause_seconds - time.time(), 0))
                yield self._create_step(entity, record, self.proxy.exchanges[start_index:])

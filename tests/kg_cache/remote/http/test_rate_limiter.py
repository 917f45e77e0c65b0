import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from kg_cache import ServiceError, open_graph
from kg_cache.remote.http import rate_limiter
from kg_cache.remote.http.rate_limiter import RateLimits, RequestLimiter
from kg_cache.remote.priority import Priority, get_priority_holder, use_priority

QUERY = "SELECT ?s { ?s ?p ?o } LIMIT 1"


class FakeClock:
    def __init__(self):
        self.now = 1_000_000.0

    def time(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(rate_limiter, "time", clock := FakeClock())
    return clock


@pytest.fixture
def limiter(tmp_path):
    return RequestLimiter(tmp_path, "service", "Service")


def is_admitted(limiter, limits, priority):
    try:
        with use_priority(priority), limiter.acquire_slot(limits, timeout_seconds=30, max_wait_seconds=0):
            return True
    except ServiceError:
        return False


def test_processes_share_the_concurrency_limit(wikidata_proxy):
    wikidata_proxy.delay_seconds = 0.1
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: open_graph("wikidata").client.select(QUERY), range(6)))
    assert wikidata_proxy.max_concurrency <= 3 < len(wikidata_proxy.requests)


def test_processes_share_the_rate_limit(wikidata_proxy, monkeypatch):
    monkeypatch.setenv("TOPICTRAIL_WIKIDATA_REQUESTS_PER_MINUTE", "2")
    for _ in range(2):
        open_graph("wikidata").client.select(QUERY)
    with pytest.raises(ServiceError, match=r"request limit .* try again in \d+ seconds"):
        open_graph("wikidata").client.select(QUERY)
    assert len(wikidata_proxy.requests) == 2


def test_prefetch_leaves_a_tenth_of_the_rate_for_clicks(limiter, clock):
    limits = RateLimits(requests_per_minute=10, concurrency=3)
    assert sum(is_admitted(limiter, limits, Priority.PREFETCH) for _ in range(10)) == 9
    assert sum(is_admitted(limiter, limits, Priority.INTERACTIVE) for _ in range(10)) == 1
    clock.sleep(61)
    assert is_admitted(limiter, limits, Priority.PREFETCH)


@pytest.mark.parametrize(("query_seconds", "expected"), [(47, [True] * 3), (49, [False, False, True])])
def test_query_time_stops_background_requests_first(limiter, clock, query_seconds, expected):
    limits = RateLimits(requests_per_minute=100, concurrency=3, query_seconds_per_minute=60)
    with limiter.acquire_slot(limits, timeout_seconds=60, max_wait_seconds=0):
        clock.sleep(query_seconds)
    priorities = (Priority.PREFETCH, Priority.REFINEMENT, Priority.INTERACTIVE)
    assert [is_admitted(limiter, limits, priority) for priority in priorities] == expected


def test_background_requests_leave_one_slot_free(limiter, clock):
    limits = RateLimits(requests_per_minute=100, concurrency=3)
    with ExitStack() as running, use_priority(Priority.REFINEMENT):
        for _ in range(2):
            running.enter_context(limiter.acquire_slot(limits, timeout_seconds=30, max_wait_seconds=0))
        assert not is_admitted(limiter, limits, Priority.REFINEMENT)
        assert is_admitted(limiter, limits, Priority.INTERACTIVE)


def test_queued_request_starts_when_its_priority_is_raised(limiter):
    limits, has_started = RateLimits(requests_per_minute=100, concurrency=2), threading.Event()

    def prefetch(holders):
        with use_priority(Priority.PREFETCH):
            holders.append(get_priority_holder())
            with limiter.acquire_slot(limits, timeout_seconds=30, max_wait_seconds=30):
                has_started.set()

    with ThreadPoolExecutor() as pool, use_priority(Priority.REFINEMENT), limiter.acquire_slot(limits, 60, 0):
        pool.submit(prefetch, holders := [])
        assert not has_started.wait(0.2)
        holders[0].priority = Priority.INTERACTIVE
        assert has_started.wait(30)


def test_slot_of_a_killed_process_expires(limiter, clock):
    limits = RateLimits(requests_per_minute=100, concurrency=1)
    abandoned_slot = limiter.acquire_slot(limits, timeout_seconds=5, max_wait_seconds=0)
    abandoned_slot.__enter__()
    assert not is_admitted(limiter, limits, Priority.INTERACTIVE)
    clock.sleep(6)
    assert is_admitted(limiter, limits, Priority.INTERACTIVE)

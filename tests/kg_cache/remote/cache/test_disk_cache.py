import os

import pytest

from kg_cache import open_graph
from kg_cache.remote.cache.disk_cache import FILE_NAME, DiskCache
from kg_cache.remote.http import rate_limiter
from tests.support.graph_queries import get_links
from tests.support.wikidata_ids import GUMP, HANKS


def test_another_process_reads_the_cache_without_requests(wikidata_proxy):
    expected = get_links(open_graph("wikidata"), GUMP)
    wikidata_proxy.reset()
    assert get_links(open_graph("wikidata"), GUMP) == expected
    assert wikidata_proxy.requests == []


def test_oldest_records_are_evicted_at_max_bytes(tmp_path):
    keys = list(map(str, range(100)))
    for key in keys:
        DiskCache(tmp_path, "test", str, ttl_seconds=60, max_bytes=200_000).put_records({key: os.urandom(10_000).hex()})
    entries = DiskCache(tmp_path, "test", str, ttl_seconds=60, max_bytes=200_000).get_entries(keys)
    assert 5 < len(entries) < 20
    assert entries.keys() == set(keys[-len(entries) :])
    assert (tmp_path / FILE_NAME).stat().st_size < 250_000


def test_record_with_a_short_ttl_expires_but_stays_readable(tmp_path):
    cache = DiskCache(tmp_path, "test", str, ttl_seconds=60, max_bytes=200_000)
    cache.put_records({"short": "a"}, ttl_seconds=1e-9)
    assert (cache.get_current_record("short"), cache.get_entry("short").record) == (None, "a")


@pytest.mark.parametrize("name", [FILE_NAME, rate_limiter.FILE_NAME])
@pytest.mark.parametrize("corrupt", [lambda _: b"rubbish" * 999, lambda content: content[:5000]], ids=["junk", "cut"])
def test_corrupt_file_is_recreated(wikidata_proxy, tmp_path, name, corrupt):
    open_graph("wikidata", tmp_path).get_neighbourhood_graph(GUMP)
    (tmp_path / name).write_bytes(corrupt((tmp_path / name).read_bytes()))
    assert ("cast member", True, "Forrest Gump") in get_links(open_graph("wikidata", tmp_path), HANKS)

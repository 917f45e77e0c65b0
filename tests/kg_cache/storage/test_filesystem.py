import os

from kg_cache import open_graph
from kg_cache.storage.filesystem import remove_partial_files, write_atomically
from tests.support.graph_queries import write_file

PARTIAL_NAME = f".{'0' * 32}.part"


def test_partial_file_of_a_killed_indexing_is_removed_at_the_next_opening(tmp_path):
    partial_path = write_file(tmp_path / "data" / "indexes" / PARTIAL_NAME, "half of an index")

    open_graph(write_file(tmp_path / "graph.nt", "<urn:a> <urn:p> <urn:b> .\n"))

    assert not partial_path.exists()


def test_file_that_is_being_written_is_not_removed(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: remove_partial_files(tmp_path))

    write_atomically(tmp_path / "file", b"content")

    assert (tmp_path / "file").read_bytes() == b"content"


def test_other_part_files_are_kept(tmp_path):
    journal_path = write_file(tmp_path / "snapshot.nt.gz.part", "a snapshot's journal")

    write_atomically(tmp_path / "file", b"content")

    assert journal_path.exists()

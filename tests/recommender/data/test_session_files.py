import gzip

import pytest

from recommender import Session, Topic, read_sessions, write_sessions
from recommender.data.session_files import SessionFileError

LINE = '{"id": "s1", "topics": [{"core": "urn:a", "clicked": ["urn:b"], "ignored": []}, {"core": "urn:b"}]}'
SESSION = Session(id="s1", topics=[Topic(core="urn:a", clicked=["urn:b"], ignored=[]), Topic(core="urn:b")])


@pytest.mark.parametrize(
    "text",
    [
        LINE,
        f"\ufeff{LINE}\r\n\r\n",
        f"\n  {LINE}  \n",
        LINE.replace("core", "Core").replace("topics", "TOPICS"),
        LINE.replace('"urn:a"', '" urn:a", "dismissed": null, "direction": "", "location": "Paris"'),
    ],
)
def test_bom_whitespace_and_key_case_are_normalized(tmp_path, text):
    (tmp_path / "s.jsonl").write_bytes(text.encode())
    assert read_sessions(tmp_path / "s.jsonl") == [SESSION]


@pytest.mark.parametrize("name", ["s.jsonl", "s.jsonl.gz"])
def test_round_trip_distinguishes_empty_from_missing_ignored(tmp_path, name):
    write_sessions(tmp_path / name, [SESSION])
    assert [topic.ignored for topic in read_sessions(tmp_path / name)[0].topics] == [(), None]


@pytest.mark.parametrize(
    ("line", "expected_message"),
    [
        ("{oops", "line 2: Invalid JSON"),
        ("[]", "line 2: Input should be an object"),
        ('{"topics": []}', "line 2: topics: .* at least 1"),
        ('{"topics": [{"clicked": []}]}', "line 2: topics.0.core: Field required"),
        ('{"topics": [{"core": "a", "clicked": "b"}]}', "topics.0.clicked"),
        ('{"topics": [{"core": "a", "dismiss": ["b"]}]}', "did you mean 'dismissed'"),
        ('{"topics": [{"core": "a", "direction": "up"}]}', "'out' or 'in'"),
        ('{"version": 2, "topics": [{"core": "a"}]}', "version"),
        ("[" * 100_000, "line 2: Invalid JSON"),
        ("[", "a line of its own"),
    ],
    ids=range(10),
)
def test_invalid_line_error_names_line_and_field(tmp_path, line, expected_message):
    (tmp_path / "s.jsonl").write_text(f"{LINE}\n{line}\n")
    with pytest.raises(SessionFileError, match=expected_message):
        read_sessions(tmp_path / "s.jsonl")


def test_truncated_gzip_is_rejected(tmp_path):
    (tmp_path / "s.jsonl.gz").write_bytes(gzip.compress(LINE.encode())[:-12])
    with pytest.raises(SessionFileError, match="cannot be read"):
        read_sessions(tmp_path / "s.jsonl.gz")

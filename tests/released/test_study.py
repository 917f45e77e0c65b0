import csv
import io
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from hashlib import sha256
from zipfile import ZipFile

import pytest

from tests.support.studies import ParticipantClient, start_study_server

VERSION_ID = "0cd0d76848dd"


def read_tables(path):
    with ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".csv") and "codebook" not in name]
        return {name: list(csv.DictReader(io.StringIO(archive.read(name).decode("utf-8-sig")))) for name in names}


def test_stored_study_exports_every_released_row_and_column(released, run):
    output = run(f"study export study.yaml --pool simulated --version {VERSION_ID} --out current.zip")

    assert "4 simulated participants" in output
    tables = read_tables(released / "current.zip")
    for name, expected_rows in read_tables(released / "study-export.zip").items():
        columns = list(expected_rows[0]) if expected_rows else []
        assert [{column: row[column] for column in columns} for row in tables[name]] == expected_rows, name


def test_study_file_keeps_its_hash_and_stored_version_keeps_its_id(released):
    server = start_study_server(released / "study.yaml", released / "data")

    stored_version = server.repository.get_versions()[VERSION_ID]

    # The other parts of the id are the hashes of the starter graph and the shipped model, which a release may update.
    assert server.loaded_study.version.study_hash == stored_version.study_hash
    assert stored_version.id == VERSION_ID


@pytest.fixture
def interrupted_study(released):
    """Turn the stored participants into real ones: two finished, one withdrawn, and one in their last task."""
    with closing(sqlite3.connect(released / "data" / "events.sqlite")) as connection, connection:
        active_id, withdrawn_id, *_ = (row[0] for row in connection.execute("SELECT id FROM participants ORDER BY id"))
        connection.execute("UPDATE participants SET pool = 'real'")
        connection.execute(
            "UPDATE participants SET status = 'active', step = 7, key = ?, active = ? WHERE id = ?",
            (sha256(b"cookie").hexdigest(), f"{datetime.now(UTC):%Y-%m-%d %H:%M:%S.%f}", active_id),
        )
        connection.execute("DELETE FROM steps WHERE participant = ? AND number >= 7", (active_id,))
        claim = sha256(b"negative-feedback real withdrawn-id").hexdigest()
        connection.execute(
            "UPDATE participants SET status = 'withdrawn', claim = ? WHERE id = ?", (claim, withdrawn_id)
        )
    return start_study_server(released / "study.yaml", released / "data")


def test_participant_under_way_continues_after_the_upgrade(interrupted_study):
    client = ParticipantClient(interrupted_study.url)
    client.http.cookies["topictrail-participant"] = "cookie"

    client.open().load_task().send_action("dismiss", entity=client.get_suggested_entities()[0])

    assert client.get_notice_text() == ""
    assert client.finish_task().heading == "Your answer"
    assert "2 of 172 finished" in interrupted_study.open_operator_client().open("operator").page.text


def test_withdrawn_id_is_salted_and_still_gets_no_second_slot(interrupted_study):
    assert interrupted_study.open_link(PROLIFIC_PID="withdrawn-id").heading == "You have withdrawn"
    unsalted_claim = sha256(b"negative-feedback real withdrawn-id").hexdigest()
    assert unsalted_claim not in str(interrupted_study.repository.list_participants("real"))

import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlalchemy
from alembic import command
from alembic.config import Config

from explorer.services.auth import Principal, compute_digest
from explorer.services.graph_export import export_session
from explorer.services.requests import SessionCommand
from explorer.storage.database import DATABASE_VARIABLE, SQLITE_FILE_NAME
from kg_cache import open_uploads
from recommender import Session
from tests.support.sessions import Tab, create_service

FIXTURES = Path(__file__).with_name("fixtures")
EXPECTED_SESSIONS = json.loads((FIXTURES / "stored-sessions.json").read_text(encoding="utf-8"))
UPLOAD_SESSION_ID = "30dcc8a97f7bfd3a1cc4"
VISITOR = Principal(compute_digest("released-visitor"))


def copy_to_postgresql(sqlite_path, url):
    """Create revision 0001 in PostgreSQL, and fill it with the sessions of the released SQLite file."""
    engine = sqlalchemy.create_engine(url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.begin() as connection, closing(sqlite3.connect(sqlite_path)) as released:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "explorer.storage:migrations")
        command.upgrade(config, "0001")
        for table in ("versions", "participants", "sessions", "events"):
            rows = [
                tuple(None if v is None else str(v) for v in row) for row in released.execute(f"SELECT * FROM {table}")
            ]
            connection.exec_driver_sql(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(rows[0]))})", rows)
    engine.dispose()


@pytest.fixture
def service(released, database, starter):
    data_directory = released / "data"
    if database == "postgresql":
        copy_to_postgresql(data_directory / SQLITE_FILE_NAME, os.environ[DATABASE_VARIABLE])
    return create_service([starter, *open_uploads(data_directory)], data_directory)


def test_stored_sessions_keep_their_events_topics_names_and_links(service):
    for session_id, expected in EXPECTED_SESSIONS.items():
        stored = service.get_owned_session(VISITOR, session_id)
        exported = Session.model_validate_json(export_session(service, VISITOR, session_id, "jsonl"))

        assert (stored.name, stored.share_token) == (expected["name"], expected["share"])
        assert len(stored.events) == expected["event_count"]
        assert [
            {"core": topic.core, "clicked": list(topic.clicked), "dismissed": list(topic.dismissed)}
            for topic in sorted(exported.topics, key=lambda topic: topic.number)
        ] == expected["topics"]
    assert service.store.get_stored_bytes(VISITOR.visitor_id) > 200 * 99


def test_stored_sessions_resume(service):
    for session_id in EXPECTED_SESSIONS.keys() - {UPLOAD_SESSION_ID}:
        tab = Tab(service, session_id=session_id, principal=VISITOR)
        entity = tab.suggested[0]

        tab.send_action("click", entity=entity)

        assert entity in tab.stored.state.current_topic.clicked


def test_session_with_a_path_key_and_a_positional_blank_node_attaches_to_its_upload(service):
    upload = list(service.graphs.sources.values())[-1]

    service.apply_command(VISITOR, SessionCommand(kind="attach", session_id=UPLOAD_SESSION_ID, graph_key=upload.key))

    result = Tab(service, session_id=UPLOAD_SESSION_ID, principal=VISITOR).result
    assert result.get_entity("_:b2").id == "_:b2"
    assert result.get_relations("_:b2", "http://example.org/author2")
    assert not any(result.is_missing(entity) for topic in result.state.topics for entity in topic.clicked)

import secrets

import pytest

from explorer.case_studies.results import compute_table_result
from explorer.case_studies.service import PAPER_TABLE_ID, CaseStudyService
from explorer.services.auth import Principal
from explorer.services.sessions import open_session_service


class TableEditor:
    """One visitor's edits to a table, which starts as the paper's."""

    def __init__(self, service, visitor_id, table_id=PAPER_TABLE_ID):
        self.service, self.principal, self.table_id = service, Principal(visitor_id), table_id

    @property
    def table(self):
        return self.service.read_table(self.table_id)[0]

    def apply_edit(self, edit, idempotency_key=None):
        key = idempotency_key or secrets.token_hex(8)
        result = self.service.apply_edit(self.principal, self.table_id, key, edit, "starter")
        self.table_id = result.table_id
        return result

    def add_file_sessions(self, sessions):
        result = self.service.add_file_sessions(
            self.principal, self.table_id, secrets.token_hex(8), sessions, "starter"
        )
        self.table_id = result.table_id
        return result

    def compute_result(self):
        return compute_table_result(self.table, self.service.sessions.graphs, self.service.get_columns())


@pytest.fixture
def open_editor(starter, tmp_path):
    """Each call opens the data directory anew, like a restarted server."""

    def open_editor(visitor_id="owner", table_id=PAPER_TABLE_ID):
        return TableEditor(CaseStudyService(open_session_service([starter], tmp_path)), visitor_id, table_id)

    return open_editor

import datetime

import openpyxl
import pytest

from kg_cache import GraphError
from tests.support.graph_queries import get_facts, read_source


def test_visible_worksheets_are_one_graph(tmp_path):
    workbook = openpyxl.Workbook()
    sheets = {
        "Notes": [["Compiled in spring"]],
        "Edges": [["Ferry routes"], [], ["Source", "Target"], [1, 2]],
        "Nodes": [["Id", "Label", "founded"], [1, "Oban", datetime.date(1911, 4, 3)], [2, "Mull"]],
        "Draft": [["Source", "Target"], [2, 1]],
    }
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
    workbook["Draft"].sheet_state = "hidden"
    workbook.save(tmp_path / "isles.xlsx")

    assert get_facts(read_source(tmp_path / "isles.xlsx")) == {
        "Oban | linked to | Mull",
        'Oban | founded | "3 April 1911"',
    }


def test_invalid_workbook_is_refused(tmp_path):
    with pytest.raises(GraphError, match="not a valid workbook"):
        read_source(tmp_path / "a.xlsx", "a,b,c")

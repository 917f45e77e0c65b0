from xml.etree import ElementTree

import pytest

from explorer.case_studies.export import EXPORTERS
from explorer.case_studies.figures import render_heat_map_svg
from explorer.case_studies.results import CaseCell, CaseResult, CaseSuggestion, HeatMap, TableResult
from explorer.case_studies.table import Case
from recommender import Session
from tests.support.latex import NON_LATIN_LABELS, compile_latex

MARKUP = "=1+1 | <b>50%</b> \\input{x} _a_ & [y]"
CASE = Case(graph_key="g", graph_title="G", request=Session(topics=[{"core": "urn:a"}]), next_clicks=["urn:b"])


def build_result(labels, column_count=1):
    """Return a row whose request and suggestions are `labels`, the first a hit, and a row that failed."""
    cell = CaseCell([CaseSuggestion(label, is_hit=index == 0) for index, label in enumerate(labels[:3])])
    rows = [CaseResult(CASE, [labels, ["A"]], [cell] * column_count), CaseResult(CASE, [["B"]], error="No graph.")]
    return TableResult([f"ranker {index}" for index in range(column_count)], rows)


@pytest.mark.parametrize(
    ("suffix", "expected_text"),
    [
        ("md", r"**=1+1 \| \<b\>50%\</b\> \\input{x} \_a\_ \& \[y\]**; plain"),
        ("tex", r"\textbf{=1+1 \textbar{} \textless{}b\textgreater{}50\%"),
        ("csv", f"1,'{MARKUP},yes"),
        ("svg", "&lt;b&gt;50%&lt;/b&gt;"),
    ],
)
def test_labels_stay_text_and_a_failed_row_is_kept(suffix, expected_text):
    text = EXPORTERS[suffix](build_result([MARKUP, "plain"]))

    assert expected_text in text
    assert "Not ranked: No graph." in text


@pytest.mark.parametrize("column_count", [1, 7])
def test_latex_with_non_latin_labels_compiles_within_the_text_width(tmp_path, column_count):
    latex = EXPORTERS["tex"](build_result([*NON_LATIN_LABELS, MARKUP], column_count))

    assert "Overfull" not in compile_latex(latex, tmp_path, "lualatex")


def test_svg_is_well_formed_with_control_characters_and_keeps_words_whole():
    label = "Internationalization\x01 of the Academy Award"
    images = EXPORTERS["svg"](build_result([label], 7)), render_heat_map_svg(HeatMap(["x\x02"], [(label, [-0.5])]))

    for image in images:
        words = {word for text in ElementTree.fromstring(image).itertext() for word in text.split()}
        assert {"Internationalization", "Academy", "Award"} <= words

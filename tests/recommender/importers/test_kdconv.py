import json

import pytest

from recommender.importers.input_files import ImportFileError
from recommender.importers.kdconv import read_kdconv


def test_separate_imports_give_equal_labels_the_same_iri(tmp_path):
    citation = {"name": "Cafe\u0301 ", "attrname": "price", "attrvalue": 60}
    (tmp_path / "dev.json").write_text(json.dumps([{"messages": [{"attrs": [citation]}]}]))
    (tmp_path / "kb.json").write_text(json.dumps({"Café": [["Café", "price", "60"], ["Café", "phone", " "]]}))
    (cited_triple,) = read_kdconv([tmp_path / "dev.json"]).triples
    assert read_kdconv([tmp_path / "kb.json"]).triples == {cited_triple}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ('[{"messages": [{"attrs": [{"name": "x"}]}]}]', "0.messages.0.attrs.0.attrname"),
        ('{"x": [["x", "y"]]}', "not a KdConv knowledge base"),
    ],
)
def test_invalid_file_is_rejected_with_its_cause(tmp_path, text, expected_message):
    (tmp_path / "input.json").write_text(text)
    with pytest.raises(ImportFileError, match=expected_message):
        read_kdconv([tmp_path / "input.json"])

import json

import pytest

from kg_cache import GraphError
from tests.support.graph_queries import get_facts, read_source

BOOK = {
    "@type": "Book",
    "name": "Emma",
    "url": "https://example.com/emma",
    "datePublished": "1815-12-23",
    "author": {"type": "Person", "name": "Jane Austen"},
}


@pytest.mark.parametrize(
    "document",
    [
        {"@context": "https://schema.org", **BOOK},
        {"@context": ["http://schema.org/", {"@language": "en"}], "@graph": [BOOK]},
        [{"@context": "https://schema.org/docs/jsonldcontext.json", **BOOK}],
    ],
)
def test_schema_org_context_is_built_in(tmp_path, document):
    source = read_source(tmp_path / "book.json", json.dumps(document))

    assert get_facts(source) == {"Emma | author | Jane Austen", 'Emma | date published | "23 December 1815"'}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonld", '{"@context": "http://127.0.0.1:9/context"}', "127.0.0.1:9/context, which is never fetched"),
        ("a.jsonld", '{\n"a":\n oops}', "line 3"),
        ("a.json", '{"people": [{"name": "Ann"}]}', "JSON with the keys 'people', which is not JSON-LD"),
        ("a.json", "[1, 2]", "JSON without objects"),
    ],
)
def test_other_json_is_refused_by_name(tmp_path, name, content, cause):
    with pytest.raises(GraphError, match=cause):
        read_source(tmp_path / name, content)

"""Text from a graph stays text on its way through a query and the page."""

from pyoxigraph import Store

from explorer.web.actions import handle_action_request
from explorer.web.handlers import build_explorer_screens
from explorer.web.screen_registry import ScreenRegistry
from kg_cache import open_graph
from kg_cache.rdf.namespaces import RDFS
from kg_cache.rdf.terms import RdfLiteral, serialize_term
from tests.support.components import find_components
from tests.support.random_text import generate_texts
from tests.support.sessions import OWNER, create_service


def test_literal_in_a_query_evaluates_to_its_text():
    for text in generate_texts(900):
        [row] = Store().query(f"SELECT ?text {{ BIND({serialize_term(RdfLiteral(text))} AS ?text) }}")
        assert row["text"].value == text


def test_label_reaches_the_page_as_a_string(tmp_path):
    """The page creates text nodes from a response's strings, and elements only from its objects."""
    labels = generate_texts(20)[:8]
    statements = (
        f"<urn:a> <urn:p> <urn:{index}> . <urn:{index}> <{RDFS}label> {serialize_term(RdfLiteral(label))} ."
        for index, label in enumerate(labels)
    )
    (tmp_path / "labels.ttl").write_text("\n".join(statements), encoding="utf-8")
    screens = build_explorer_screens(create_service([open_graph(tmp_path / "labels.ttl")], tmp_path))
    request = {"idempotency_key": "a", "action": {"kind": "jump", "entity": "urn:a"}}

    response = handle_action_request(ScreenRegistry(screens), OWNER, request)

    rendered = [component["props"]["children"] for component in find_components(response.regions["sidebar"], "Strong")]
    assert sorted(rendered) == sorted(label.strip() for label in labels)

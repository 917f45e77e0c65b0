import json

import pytest

from kg_cache import GraphError
from kg_cache.rdf.namespaces import WD
from tests.support.graph_queries import get_entity, get_facts, get_links, read_source


def build_claim(value_type, value, rank="normal", datatype=""):
    return {"rank": rank, "mainsnak": {"datatype": datatype, "datavalue": {"type": value_type, "value": value}}}


def build_entity(entity_id, label, **claims):
    entity_type = "item" if entity_id[0] == "Q" else "property"
    return {
        "type": entity_type,
        "id": entity_id,
        "labels": {"en": {"language": "en", "value": label}},
        "claims": claims,
    }


ENTITIES = [
    build_entity(
        "Q1",
        "Caesar",
        P26=[
            build_claim("wikibase-entityid", {"numeric-id": 2}, "preferred"),
            build_claim("wikibase-entityid", {"id": "Q3"}),
            {"rank": "preferred", "mainsnak": {"snaktype": "somevalue"}},
        ],
        P570=[build_claim("time", {"time": "-0044-03-00T00:00:00Z", "precision": 10})],
        P2048=[build_claim("quantity", {"amount": "+1.7", "unit": WD + "Q11573"})],
        P625=[build_claim("globecoordinate", {"latitude": 41.9, "longitude": 12.5, "globe": WD + "Q2"})],
        P214=[build_claim("string", "an id", datatype="external-id")],
        P18=[build_claim("string", "A bust.jpg", datatype="commonsMedia")],
    ),
    build_entity("Q2", "Calpurnia"),
    build_entity("P26", "spouse"),
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("api.json", json.dumps({"entities": {entity["id"]: entity for entity in ENTITIES}})),
        ("indented.json", json.dumps({"entities": {entity["id"]: entity for entity in ENTITIES}}, indent=2)),
        ("list.json", json.dumps(ENTITIES, indent=2)),
        ("dump.json", "[\n" + ",\n".join(map(json.dumps, ENTITIES)) + "\n]\n"),
        ("lines.jsonl", "\n".join(map(json.dumps, ENTITIES))),
    ],
    ids=lambda value: value[:13],
)
def test_best_ranked_claims_are_read(tmp_path, name, content):
    source = read_source(tmp_path / name, content)

    assert get_facts(source) == {
        "Caesar | spouse | Calpurnia",
        'Caesar | P570 | "March 44 BCE"',
        'Caesar | P2048 | "1.7 m"',
    }
    assert get_entity(source, WD + "Q1").image.endswith("/A%20bust.jpg?width=330")
    assert source.graph.get_position(source.graph.get_node(WD + "Q1")) == (41.9, 12.5)


@pytest.mark.parametrize(
    ("last_line", "cause"), [('{"id": "Q4", "labels": {"en": 5}}', "not in Wikibase's JSON format"), ('{"id', "line 4")]
)
def test_invalid_entity_is_refused(tmp_path, last_line, cause):
    with pytest.raises(GraphError, match=cause):
        read_source(tmp_path / "lines.jsonl", "\n".join([*map(json.dumps, ENTITIES), last_line]))


def test_real_dump_is_read(real_data):
    links = get_links(read_source(real_data / "real" / "wikidata-dump-100.json.bz2"), WD + "Q31")

    assert {("P571", False, "4 October 1830"), ("P2046", False, "30,528 km²")} <= links

import pytest
from pyoxigraph import NamedNode, Quad, RdfFormat, parse, serialize

from kg_cache import GraphError
from tests.support.graph_queries import TURTLE_PREFIXES, get_facts, read_source

TURTLE = TURTLE_PREFIXES + ':a rdfs:label "Zürich"@en; :river :Limmat; :hall [ :built "1698"^^xsd:gYear ] .'
EXPECTED_FACTS = {"Zürich | river | Limmat", "Zürich | hall | 1698", '1698 | built | "1698"'}
RDF_XML = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="urn:">\n'


@pytest.mark.parametrize(
    ("suffix", "syntax"),
    [
        *((suffix, suffix) for suffix in ("nt", "nq", "ttl", "trig", "n3", "rdf", "jsonld")),
        *(("json", "jsonld"), ("owl", "ttl"), ("owl", "nt"), ("owl", "rdf"), ("xml", "rdf"), ("ttls", "ttl")),
    ],
)
def test_every_syntax_gives_the_same_graph(tmp_path, suffix, syntax):
    rdf_format, quads = RdfFormat.from_extension(syntax), parse(TURTLE, RdfFormat.TURTLE)
    if rdf_format.supports_datasets and syntax != "n3":
        quads = (Quad(*quad.triple, NamedNode("urn:graph")) for quad in quads)

    assert get_facts(read_source(tmp_path / f"graph.{suffix}", serialize(quads, format=rdf_format))) == EXPECTED_FACTS


@pytest.mark.parametrize("encoding", ["ISO-8859-1", "windows-1252", "UTF-16", "US-ASCII"])
def test_rdf_xml_is_read_in_its_declared_encoding(tmp_path, encoding):
    text = serialize(parse(TURTLE, RdfFormat.TURTLE), format=RdfFormat.RDF_XML).decode().replace("UTF-8", encoding)

    assert get_facts(read_source(tmp_path / "graph.rdf", text.encode(encoding, "xmlcharrefreplace"))) == EXPECTED_FACTS


def test_n_triples_may_hold_the_quoted_triples_of_2021(tmp_path):
    content = '<urn:a> <urn:p> _:b .\n<< <urn:a> <urn:p> _:b >> <urn:since> "1902" .\n_:b <urn:q> <urn:c> .\n'

    assert get_facts(read_source(tmp_path / "star.nt", content)) == {"a | p | c", "c | q | c"}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.nt", "<urn:a> <urn:p> <urn:b> .\n<urn:a> oops .\n", "line 2"),
        ("a.ttl", "<urn:a> <urn:p> <urn:b> .\n\n<urn:a> nope:p 1 .", "line 3"),
        ("a.rdf", RDF_XML + "<r:Description>\n<e:p></e:q>", "line 3"),
        ("a.rdf", RDF_XML + "<r:Description>\nstray text</r:Description></r:RDF>", "line 3"),
        ("a.rdf", RDF_XML + "<r:Description><e:p>1</e:p></r:Description>\n", "no element found"),
        ("a.rdf", '<?xml version="1.0" encoding="klingon"?>' + RDF_XML, "unknown encoding klingon"),
        ("a.rdf", (RDF_XML + "<e:é/></r:RDF>").encode("latin-1"), "not utf-8 text; correct the encoding"),
    ],
)
def test_syntax_error_is_located(tmp_path, name, content, cause):
    with pytest.raises(GraphError, match=cause):
        read_source(tmp_path / name, content)


def test_external_entity_is_not_read(tmp_path):
    (tmp_path / "secret").write_text("secret")
    declaration = f'<!DOCTYPE r [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'

    with pytest.raises(GraphError, match="not valid RDF/XML"):
        read_source(tmp_path / "a.rdf", f"{declaration}{RDF_XML}<e:a><e:p>&x;</e:p></e:a></r:RDF>")

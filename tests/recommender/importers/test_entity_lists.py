import pytest

from recommender.importers.entity_lists import read_entity_lists
from recommender.importers.input_files import ImportFileError
from tests.support.example_graphs import NAMESPACE, open_turtle

FILM_TRIPLES = """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#>.
:oscars :has :category, :gump. :gump :has :hanks, :zemeckis; rdfs:label "Forrest Gump".
:city rdfs:label "Paris"; :has :hanks. :prince rdfs:label "Paris"; :has :hanks.
"""


@pytest.fixture
def read_list(tmp_path):
    def read_list(content):
        (tmp_path / "list.txt").write_bytes(content)
        return read_entity_lists([tmp_path / "list.txt"], open_turtle(tmp_path / "films.ttl", FILM_TRIPLES))

    return read_list


def test_lines_are_resolved_and_segmented_into_topics(read_list):
    corpus = read_list(b"<urn:x:oscars>\r\ncategory \r\nforrest  gump\r\nhanks\r\n\r\n\r\nurn:x:city")
    topics_by_session = {
        session.id: [" ".join((topic.core, *topic.clicked)).replace(NAMESPACE, "") for topic in session.topics]
        for session in corpus.sessions
    }
    assert topics_by_session == {"list-1": ["oscars category gump", "gump hanks"], "list-2": ["city"]}


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (b"oscars\nParis", "line 2: several entities are named 'Paris'"),
        (b"Forrest", "did you mean 'Forrest Gump'"),
        (b"qqq", "no entity 'qqq'; write its IRI or its exact label"),
    ],
)
def test_unresolved_line_is_rejected_with_a_remedy(read_list, content, expected_message):
    with pytest.raises(ImportFileError, match=expected_message):
        read_list(content)

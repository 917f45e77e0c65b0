"""Small made-up graphs in the shapes of Wikidata, DBpedia and users' own data. Each function returns a path."""

import re
from pathlib import Path

GRAPH_DIRECTORY = Path(__file__).parent
EDGE_CASE_GRAPH = GRAPH_DIRECTORY / "edge_cases.ttl"
# Each hub has this many members by one relation, whose notability rises with their number, and a few other neighbours.
HUB_MEMBER_COUNT = 1500
LONG_TEXT = "long " * 20_000 + "end"


def write_wikidata_graph(directory):
    """Q30 and Q5 are hubs. The sitelink counts are made up."""
    citizens = (
        f'wd:Q{7_000_000 + n} rdfs:label "Citizen {n}"@en; wdt:P31 wd:Q5; wdt:P27 wd:Q30;'
        f" wikibase:sitelinks {n // 10} ."
        for n in range(HUB_MEMBER_COUNT)
    )
    towns = (
        f'wd:Q{8_000_000 + n} rdfs:label "Town {n}"@en; wdt:P17 wd:Q30; wikibase:sitelinks {n} .' for n in range(40)
    )
    return _write_extended_graph(GRAPH_DIRECTORY / "wikidata.ttl", directory, [*citizens, *towns])


def write_wikidata_dump_graph(directory):
    """The same graph with its sitelink counts on data nodes, as in a raw dump."""
    path = write_wikidata_graph(directory)
    text = re.sub(r"wikibase:sitelinks (\d+)", r"<urn:count> \1", path.read_text("utf-8"))
    counts = re.findall(r"^wd:(Q\d+) (?:.*;\n)*?.*<urn:count> (\d+)", text, re.MULTILINE)
    data_nodes = (f"\n<urn:data:{item}> schema:about wd:{item}; wikibase:sitelinks {count} ." for item, count in counts)
    path.write_text(text + "".join(data_nodes), "utf-8")
    return path


def write_dbpedia_graph(directory):
    """United_States is a hub. The last ten citizens have the highest degree."""
    members = range(HUB_MEMBER_COUNT)
    citizens = (f'dbr:Citizen_{n} rdfs:label "Citizen {n}"@en; dbo:birthPlace dbr:United_States .' for n in members)
    awards = (f"dbr:Citizen_{n} dbo:award dbr:Medal, dbr:Cup ." for n in members[-10:])
    pages = (f"dbr:Page_{n} dbo:wikiPageWikiLink dbr:Tom_Hanks ." for n in range(400))
    mutual_links = [
        "dbr:Forrest_Gump dbo:wikiPageWikiLink dbr:Tom_Hanks, dbr:Sally_Field .",
        "dbr:Tom_Hanks dbo:wikiPageWikiLink dbr:Forrest_Gump .",
    ]
    return _write_extended_graph(
        GRAPH_DIRECTORY / "dbpedia.ttl", directory, [*citizens, *awards, *pages, *mutual_links]
    )


def write_dbpedia_graph_with_page_lengths(directory):
    """The same graph with page lengths, as the public endpoint has them. The first citizens' pages are longest."""
    lengths = (
        f"\ndbr:Citizen_{n} dbo:wikiPageLength {1000 * (HUB_MEMBER_COUNT - n)} ." for n in range(HUB_MEMBER_COUNT)
    )
    path = write_dbpedia_graph(directory)
    path.write_text(path.read_text("utf-8") + "".join(lengths), "utf-8")
    return path


def write_edge_case_graph(directory):
    return _write_extended_graph(EDGE_CASE_GRAPH, directory, [f':wordy :says "{LONG_TEXT}"; :near :hub .'])


def _write_extended_graph(turtle_file, directory, lines):
    path = directory / turtle_file.name
    path.write_text(turtle_file.read_text("utf-8") + "\n".join(lines), "utf-8")
    return path

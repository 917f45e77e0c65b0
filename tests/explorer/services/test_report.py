import json
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from explorer.services.graph_export import export_session
from explorer.services.report import build_report
from explorer.web.report.documents import render_html_report, render_markdown_report
from recommender import Session
from tests.support.houses import MARKUP_LABEL, build_iri
from tests.support.sessions import OWNER, Tab

HOSTILE_LINES = ["<script>alert(1)</script>", "# [x](javascript:alert(1)) | ![y](z)", "1. *a* `b`", "---", "    code"]


class ParsedDocument(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.urls, self.text = set(), set(), ""
        self.feed(markup)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.urls |= {value for name, value in attrs if name in ("href", "src")}

    def handle_data(self, data):
        self.text += data


def test_both_formats_have_every_part_and_keep_text_as_text(open_houses):
    tab = open_houses("ada")
    tab.send_action("expand", relation=build_iri("child"), incoming=False, steps=2)
    tab.send_action("compare", entities=[build_iri("cleo"), build_iri("gil")])
    tab.send_action("core", entity=build_iri("north"))
    for entity in ("", build_iri("cleo"), build_iri("north")):
        tab.send_action("note", entity=entity, text="\n".join(HOSTILE_LINES))
    report = build_report(tab.result, "<b>Stones</b>")
    markdown = MarkdownIt("commonmark").enable("table")
    markdown.validateLink = lambda _url: True
    for markup in (render_html_report(report), markdown.render(render_markdown_report(report))):
        document = ParsedDocument(markup)
        assert not document.tags & {"script", "b", "em", "code", "pre"}
        assert all(url.startswith(("http://example.org/", "data:image/svg+xml")) for url in document.urls)
        assert build_iri("eve") in document.urls and document.tags & {"svg", "img"}
        assert all(document.text.count(line.strip()) == 3 for line in HOSTILE_LINES)
        for expected in (
            "<b>Stones</b>",
            f"{MARKUP_LABEL} and Gil Marsh compared",
            "Ada Stone’s birth place is Northby.",
            "Ben Stone’s child is Eve Stone.",
            "4 March 1800 – 1870",
            f"Data: {tab.result.source.title}",
        ):
            assert expected in document.text


def test_session_file_keeps_notes_but_not_their_earlier_text(open_houses):
    tab = open_houses("ada")
    tab.send_action("expand", relation=build_iri("child"), incoming=False)
    tab.send_action("hide", relation=build_iri("motto"))
    for text in ("first draft", "final text"):
        tab.send_action("note", entity=build_iri("ben"), text=text)
    line = export_session(tab.service, OWNER, tab.session_id, "jsonl")
    assert b"first draft" not in line
    for changes, added_count in (({}, 3), ({"event_log": None}, 0)):
        session = Session.model_validate(json.loads(line) | changes)
        state = Tab(tab.service, session_id=tab.service.import_session(OWNER, tab.result.source, session)).result.state
        assert state.notes == {build_iri("ben"): "final text"}
        assert state.settings.hidden_relations == (build_iri("motto"),)
        assert len(state.current_topic.added_labels) == added_count

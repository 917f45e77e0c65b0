"""Render a `Report`. Both templates escape every value, so text from users and graphs stays text."""

import re
from base64 import b64encode
from functools import cache
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from explorer.common.clock import get_current_time
from explorer.common.table_formats import escape_markdown
from explorer.services.graph_export import ILLEGAL_XML_CHARACTER_PATTERN
from explorer.services.report import Report, Statement, TopicSection
from explorer.web.relation_phrases import describe_relation
from explorer.web.report import figures, sentences
from explorer.web.widgets import WEB_URL_PREFIXES

# What is markup at the start of a line, apart from what `escape_markdown` covers.
BLOCK_MARKER_PATTERN = re.compile(r"^(\d*)([-+=.)])")
MAX_SHARED_ROWS, MAX_DISTINCT_ROWS = 20, 10


def render_html_report(report: Report) -> str:
    """Return one document that loads nothing and runs no script."""
    return _get_html_environment().get_template("report.html").render(_build_context(report))


def render_markdown_report(report: Report) -> str:
    """Return Markdown with GitHub's tables. Its figures are data URLs at the end of the text."""
    return re.sub(
        r"\n{3,}", "\n\n", _get_markdown_environment().get_template("report.md").render(_build_context(report))
    )


def _build_context(report: Report) -> dict[str, object]:
    language, now = report.language, get_current_time()

    def describe_statement(statement: Statement) -> str:
        values = [value.label for value in statement.values]
        return sentences.format_statement(statement.subject.label, statement.relation, values, language)

    def describe_step(section: TopicSection) -> str:
        if section.parent and section.step:
            return describe_statement(Statement(section.parent, section.step, [section.core]))
        return "Reached by a jump." if section.parent else "The starting point."

    has_statements = len(report.sections) > 1 or report.sections[0].statements
    return {
        "report": report,
        "date": f"{now.day} {now:%B %Y}",
        "route_figure": figures.draw_route(report.sections, language) if has_statements else None,
        "comparison_figures": [figures.draw_common_neighbours(comparison) for comparison in report.comparisons],
        "timeline_figure": figures.draw_timeline(report.timeline) if len(report.timeline) > 1 else None,
        "links": [
            (entity.label, quote(entity.id, safe=":/?#@!$&'*+,;=%"))
            for entity in sorted(report.entities, key=lambda entity: entity.label.casefold())
            if entity.id.startswith(WEB_URL_PREFIXES) and report.has_source_links
        ],
        "max_shared_rows": MAX_SHARED_ROWS,
        "max_distinct_rows": MAX_DISTINCT_ROWS,
        "render_svg": _render_svg,
        "encode_svg": lambda figure: Markup(b64encode(_render_svg(figure).encode()).decode()),
        "describe_statement": describe_statement,
        "describe_step": describe_step,
        "describe_link": lambda link: describe_statement(Statement(link[0], link[1], [link[2]])),
        "describe_relation": lambda relation: describe_relation(relation, language),
        "describe_shared": lambda fact: sentences.describe_shared_relations(fact, language),
        "describe_cell": sentences.describe_distinct_cell,
        "join_labels": lambda entities: sentences.join_names([entity.label for entity in entities]),
    }


def _render_svg(figure: figures.Figure) -> Markup:
    svg = _get_html_environment().get_template("figure.svg").render(figure=figure)
    return Markup(ILLEGAL_XML_CHARACTER_PATTERN.sub(" ", svg))


def _escape_markdown_value(value: object) -> str:
    """`Markup` marks the values that are safe as they are: URLs and encoded figures."""
    if isinstance(value, Markup):
        return str(value)
    text = escape_markdown(str(value)).replace("#", r"\#")
    return BLOCK_MARKER_PATTERN.sub(r"\1\\\2", text)


@cache
def _get_html_environment() -> Environment:
    loader = PackageLoader("explorer.web.report")
    return Environment(loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined)


@cache
def _get_markdown_environment() -> Environment:
    loader = PackageLoader("explorer.web.report")
    return Environment(loader=loader, finalize=_escape_markdown_value, trim_blocks=True, undefined=StrictUndefined)

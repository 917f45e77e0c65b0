"""Render a case-study table or a heat map as a standalone SVG image, in black on white."""

import re
import unicodedata
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, tostring

from explorer.case_studies.results import CaseCell, CaseResult, HeatMap, TableResult, format_weight
from explorer.common.text import truncate_text

FONT_FAMILY = "Inter, Helvetica, Arial, sans-serif"
FONT_SIZE = 14
LINE_HEIGHT = 19
PADDING = 10
# No font is available on the server, so text is wrapped by a generous estimate of a character's width, in em.
NARROW_CHARACTER_EM, WIDE_CHARACTER_EM = 0.6, 1.0
REQUEST_WIDTH, CELL_WIDTH = 400, 220
HEAT_MAP_LABEL_WIDTH, HEAT_MAP_CELL_WIDTH = 220, 128
MAX_TEXT_LENGTH = 400
TEXT_COLOUR, MUTED_COLOUR, RULE_COLOUR = "#1c2529", "#566166", "#bdb7a8"
POSITIVE_COLOUR, NEGATIVE_COLOUR = "#4f9d95", "#d9614f"
MAX_FILL_OPACITY = 0.55
XML_INVALID_CHARACTER = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class _Paragraph:
    text: str
    is_bold: bool = False
    colour: str = TEXT_COLOUR
    marker: str = ""  # a list number, left of the text


@dataclass(frozen=True)
class _GridCell:
    paragraphs: list[_Paragraph]
    is_centred: bool = False
    fill: tuple[str, float] | None = None  # colour and opacity


def render_table_svg(result: TableResult) -> str:
    header = [_GridCell([_Paragraph(text, is_bold=True)]) for text in ("Request", *result.headings)]
    rows = [
        [_build_request_cell(row), *map(_build_suggestion_cell, row.cells or [CaseCell(error=row.error)])]
        for row in result.rows
    ]
    return _render_grid([header, *rows], [REQUEST_WIDTH, *[CELL_WIDTH] * len(result.headings)])


def render_heat_map_svg(heat_map: HeatMap) -> str:
    def build_weight_cell(weight: float) -> _GridCell:
        colour = POSITIVE_COLOUR if weight > 0 else NEGATIVE_COLOUR
        opacity = abs(weight) / heat_map.max_magnitude * MAX_FILL_OPACITY
        return _GridCell([_Paragraph(format_weight(weight))], is_centred=True, fill=(colour, opacity))

    header = [_GridCell([_Paragraph(label, colour=MUTED_COLOUR)], is_centred=True) for label in heat_map.entity_labels]
    rows = [[_GridCell([_Paragraph(label)]), *map(build_weight_cell, weights)] for label, weights in heat_map.rows]
    return _render_grid([[_GridCell([]), *header], *rows], [HEAT_MAP_LABEL_WIDTH, *[HEAT_MAP_CELL_WIDTH] * len(header)])


def _build_request_cell(row: CaseResult) -> _GridCell:
    *finished_topics, open_topic = (
        f"{core}: {', '.join(clicks)}" if clicks else core for core, *clicks in row.topic_labels
    )
    paragraphs = [_Paragraph(text, colour=MUTED_COLOUR, marker="•") for text in finished_topics]
    return _GridCell([*paragraphs, _Paragraph(f"{open_topic} ?", marker="•")])


def _build_suggestion_cell(cell: CaseCell) -> _GridCell:
    if cell.error:
        return _GridCell([_Paragraph(f"Not ranked: {cell.error}", colour=MUTED_COLOUR)])
    numbered = enumerate(cell.suggestions, start=1)
    return _GridCell(
        [_Paragraph(suggestion.text, suggestion.is_hit, marker=f"{rank}.") for rank, suggestion in numbered]
    )


def _render_grid(rows: list[list[_GridCell]], column_widths: list[int]) -> str:
    """Each row is as high as its highest cell, and has a rule below it."""
    width, top = sum(column_widths) + 2 * PADDING, PADDING
    svg = Element(
        "svg", {"xmlns": "http://www.w3.org/2000/svg", "font-family": FONT_FAMILY, "font-size": str(FONT_SIZE)}
    )
    _add_element(svg, "rect", width="100%", height="100%", fill="white")
    fills, texts = SubElement(svg, "g"), SubElement(svg, "g")
    for row in rows:
        columns = [(cell, PADDING + sum(column_widths[:index]), column_widths[index]) for index, cell in enumerate(row)]
        height = 2 * PADDING + max(_add_text(texts, cell, left, top, cell_width) for cell, left, cell_width in columns)
        for cell, left, cell_width in columns:
            if cell.fill:
                colour, opacity = cell.fill
                _add_element(
                    fills, "rect", x=left, y=top, width=cell_width, height=height, fill=colour, opacity=f"{opacity:.2f}"
                )
        top += height
        _add_element(texts, "line", x1=PADDING, x2=width - PADDING, y1=top, y2=top, stroke=RULE_COLOUR)
    svg.attrib |= {"width": str(width), "height": str(top + PADDING), "viewBox": f"0 0 {width} {top + PADDING}"}
    return tostring(svg, encoding="unicode") + "\n"


def _add_text(parent: Element, cell: _GridCell, left: int, top: int, width: int) -> int:
    """Add the cell's paragraphs, and return their height."""
    baseline = first_baseline = top + PADDING + FONT_SIZE
    for paragraph in cell.paragraphs:
        indent = LINE_HEIGHT if paragraph.marker else 0
        if paragraph.marker:
            _add_element(parent, "text", x=left + PADDING, y=baseline, fill=MUTED_COLOUR).text = paragraph.marker
        x, anchor = (left + width // 2, "middle") if cell.is_centred else (left + PADDING + indent, "start")
        style = {"fill": paragraph.colour, "text_anchor": anchor, "font_weight": 700 if paragraph.is_bold else 400}
        for line in _wrap_text(paragraph.text, width - 2 * PADDING - indent):
            _add_element(parent, "text", x=x, y=baseline, **style).text = line
            baseline += LINE_HEIGHT
    return baseline - first_baseline


def _add_element(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(parent, tag, {name.replace("_", "-"): str(value) for name, value in attributes.items()})


def _wrap_text(text: str, width: int) -> list[str]:
    """Break at spaces, and within a word only if the word alone is wider than `width`."""
    lines = [""]
    for word in XML_INVALID_CHARACTER.sub(" ", truncate_text(text, MAX_TEXT_LENGTH)).split():
        if lines[-1]:
            if _estimate_width(f"{lines[-1]} {word}") <= width:
                lines[-1] += " "
            else:
                lines.append("")
        for character in word:
            if _estimate_width(lines[-1] + character) > width:
                lines.append("")
            lines[-1] += character
    return lines


def _estimate_width(text: str) -> float:
    is_wide = (unicodedata.east_asian_width(character) in "WF" for character in text)
    return FONT_SIZE * sum(WIDE_CHARACTER_EM if wide else NARROW_CHARACTER_EM for wide in is_wide)

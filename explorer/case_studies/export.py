"""Export a case-study table as text. Hits are in bold, or in CSV in a column of their own."""

from collections.abc import Callable

from explorer.case_studies.figures import render_table_svg
from explorer.case_studies.results import TOP_K, CaseCell, CaseResult, CaseSuggestion, TableResult
from explorer.common.latex import escape_latex, format_latex_table
from explorer.common.table_formats import escape_markdown, format_csv, format_markdown_table

MAX_SIDE_BY_SIDE_COLUMNS = 2  # with more, a page's width is too narrow for one column per ranker


def export_markdown(result: TableResult) -> str:
    return format_markdown_table(_build_rows(result, escape_markdown, "**{}**"))


def export_latex(result: TableResult) -> str:
    """Return a `tabular` as wide as the text. It has one line per ranker if there are many rankers."""
    bold = "\\textbf{{{}}}"
    if len(result.headings) <= MAX_SIDE_BY_SIDE_COLUMNS:
        widths = [0.45, *[0.55 / len(result.headings)] * len(result.headings)]
        return format_latex_table(_build_rows(result, escape_latex, bold, _align_left), _build_column_spec(widths))
    rows = [["Ranker", *map(str, range(1, TOP_K + 1))]]
    for row in result.rows:
        request_text = f"{row.request_text} Not ranked: {row.error}" if row.error else row.request_text
        rows.append([_span_columns(escape_latex(request_text), TOP_K + 1, 1)])
        for heading, cell in zip(result.headings, row.cells, strict=False):
            texts = [_align_left(_format_suggestion(item, escape_latex, bold)) for item in cell.suggestions]
            if cell.error:
                texts = [_span_columns(escape_latex(f"Not ranked: {cell.error}"), TOP_K, TOP_K / (TOP_K + 1))]
            if texts:
                rows.append([_align_left(escape_latex(heading)), *texts])
    return format_latex_table(rows, _build_column_spec([1 / (TOP_K + 1)] * (TOP_K + 1)))


def export_csv(result: TableResult) -> str:
    """A row or cell that failed has its error as the pick, and no rank."""
    rows: list[tuple[object, ...]] = [("request", "ranker", "rank", "pick", "hit")]
    for row in result.rows:
        for heading, cell in zip(result.headings, _get_cells(result, row), strict=True):
            if cell.error:
                rows.append((row.request_text, heading, "", f"Not ranked: {cell.error}", ""))
            for rank, suggestion in enumerate(cell.suggestions, start=1):
                hit = "" if row.case.next_clicks is None else "yes" if suggestion.is_hit else "no"
                rows.append((row.request_text, heading, rank, suggestion.text, hit))
    return format_csv(rows)


def _get_cells(result: TableResult, row: CaseResult) -> list[CaseCell]:
    return row.cells or [CaseCell(error=row.error)] * len(result.headings)


def _build_rows(
    result: TableResult, escape: Callable[[str], str], bold: str, wrap_cell: Callable[[str], str] = str
) -> list[list[str]]:
    """Return the header and one row per case. `bold` is a format string."""

    def format_cell(cell: CaseCell) -> str:
        if cell.error:
            return escape(f"Not ranked: {cell.error}")
        return "; ".join(_format_suggestion(suggestion, escape, bold) for suggestion in cell.suggestions)

    rows = [[escape(row.request_text), *map(format_cell, _get_cells(result, row))] for row in result.rows]
    return [[*map(wrap_cell, row)] for row in ([*map(escape, ("Request", *result.headings))], *rows)]


def _format_suggestion(suggestion: CaseSuggestion, escape: Callable[[str], str], bold: str) -> str:
    return bold.format(escape(suggestion.text)) if suggestion.is_hit else escape(suggestion.text)


def _build_column_spec(width_shares: list[float]) -> str:
    return "".join(f"p{{\\dimexpr {share:.3f}\\linewidth - 2\\tabcolsep\\relax}}" for share in width_shares)


def _align_left(cell: str) -> str:
    """`\\raggedright` would redefine `\\\\`, which ends the row."""
    return f"\\rightskip=0pt plus 1fil\\relax {cell}"


def _span_columns(cell: str, column_count: int, width_share: float) -> str:
    return f"\\multicolumn{{{column_count}}}{{{_build_column_spec([width_share])}}}{{{_align_left(cell)}}}"


EXPORTERS: dict[str, Callable[[TableResult], str]] = {
    "md": export_markdown,
    "tex": export_latex,
    "csv": export_csv,
    "svg": render_table_svg,
}

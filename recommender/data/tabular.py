"""Display results as a table in a notebook, and convert them to a DataFrame."""

from abc import ABC, abstractmethod
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas

MAX_DISPLAYED_ROWS = 60

Record = dict[str, object]


class Tabular(ABC):
    @abstractmethod
    def to_records(self) -> list[Record]:
        """Return one dictionary for each row, all with the same keys."""

    def to_dataframe(self) -> "pandas.DataFrame":
        """Requires pandas, which Topic Trail does not install."""
        import pandas

        return pandas.DataFrame(self.to_records())

    def _repr_html_(self) -> str:
        """IPython calls this method to display the object."""
        records = self.to_records()
        header = _render_row("th", list(records[0]) if records else ["no rows"])
        body = "".join(_render_row("td", list(record.values())) for record in records[:MAX_DISPLAYED_ROWS])
        note = f"<p>The first {MAX_DISPLAYED_ROWS} of {len(records):,} rows</p>" * (len(records) > MAX_DISPLAYED_ROWS)
        # These two classes stop MathJax from reading the text between two dollar signs as a formula.
        return (
            f'<table class="tex2jax_ignore mathjax_ignore"><thead>{header}</thead><tbody>{body}</tbody></table>{note}'
        )


def _render_row(tag: str, values: list[object]) -> str:
    texts = (f"{value:.3f}" if isinstance(value, float) else "" if value is None else str(value) for value in values)
    return "<tr>" + "".join(f'<{tag} style="text-align: left">{escape(text)}</{tag}>' for text in texts) + "</tr>"

"""Fit text into a box. Widths are estimated from character classes, in pixels at `FONT_SIZE`."""

from collections.abc import Collection
from functools import lru_cache
from itertools import accumulate, takewhile
from operator import eq
from unicodedata import combining, east_asian_width

FONT_SIZE = 12
ELLIPSIS = "…"
MAX_TEXT_LENGTH = 300
CONTEXT_LENGTH = 3  # characters kept before a difference, in a text without spaces
TAIL_SHARE = 0.6  # of a shortened line, the largest part that may show the end of the text


def fit_label(text: str, width: float, line_count: int = 1, sibling_texts: Collection[str] = ()) -> str:
    """Wrap `text` to `line_count` lines of `width` pixels, and shorten it if it does not fit.

    A shortened text keeps its start and its end. If that would hide where it first differs from one of
    `sibling_texts`, it omits their common prefix instead.
    """
    label, is_whole = _wrap_text(text, width, line_count)
    if is_whole:
        return label
    prefixes = (_find_common_prefix(text, other) for other in sibling_texts if other != text and other[:1] == text[:1])
    prefix = max(prefixes, key=len, default="")
    if len(prefix) < label.rfind(ELLIPSIS) - 3:
        return label
    # Start at the word that differs, or earlier if the remainder leaves room.
    earliest_fitting = len(text) - _count_fitting(text[::-1], width - FONT_SIZE)
    word_starts = [index + 1 for index, character in enumerate(prefix) if character == " "]
    if word_starts:
        start = next((index for index in word_starts if index >= earliest_fitting), word_starts[-1])
    else:
        start = min(len(prefix) - CONTEXT_LENGTH, earliest_fitting)
    return _wrap_text(ELLIPSIS + text[start:], width, line_count)[0] if start > 0 else label


def _find_common_prefix(text: str, other: str) -> str:
    return text[: sum(takewhile(bool, map(eq, text[:MAX_TEXT_LENGTH], other)))]


@lru_cache(maxsize=8192)
def _wrap_text(text: str, width: float, line_count: int) -> tuple[str, bool]:
    """Return the lines joined by newlines, and whether they hold the whole text."""
    half = MAX_TEXT_LENGTH // 2
    remainder = " ".join((text if len(text) <= MAX_TEXT_LENGTH else text[:half] + text[-half:]).split())
    lines: list[str] = []
    while (length := _count_fitting(remainder, width)) < len(remainder):
        if len(lines) == line_count - 1:
            return "\n".join([*lines, _elide_middle(remainder, width)]), False
        cut = max(remainder.rfind(" ", 0, length + 1), remainder.rfind("-", 0, length) + 1) or length
        lines.append(remainder[:cut])
        remainder = remainder[cut:].lstrip()
    return "\n".join([*lines, remainder]), True


def _elide_middle(text: str, width: float) -> str:
    """Keep the last word if it is short, else the last characters, and as much of the start as then fits."""
    width -= FONT_SIZE
    tail = text[len(text) - _count_fitting(text[::-1], width * TAIL_SHARE) :]
    tail = " " + tail.rpartition(" ")[2] if " " in tail else tail[len(tail) // 2 :]
    head = text[: _count_fitting(text, width - sum(map(_estimate_width, tail)))]
    return head.rstrip() + ELLIPSIS + tail


def _count_fitting(text: str, width: float) -> int:
    return sum(total <= width for total in accumulate(map(_estimate_width, text)))


def _estimate_width(character: str) -> float:
    if combining(character):
        return 0
    if east_asian_width(character) in "WF" or character in f"MW{ELLIPSIS}←":
        return FONT_SIZE
    if character in " .,:;'!|()ijlItfr":
        return 0.34 * FONT_SIZE
    return (0.88 if character in "mw" else 0.72 if character.isupper() else 0.61) * FONT_SIZE

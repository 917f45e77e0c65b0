"""Seeded random text, built from characters that are special in HTML, SPARQL, CSV, Markdown or LaTeX."""

from random import Random

FRAGMENTS = [*"\"'\\`*_[](){}<>|&~$%#^=+-@!;,.: \t\r\naé中😀", "\\u0022", '"""', "&amp;", "<script>", "\\input", "__"]


def generate_texts(count, seed=0):
    """Return at most `count` strings, none of them blank."""
    rng = Random(seed)
    texts = ("".join(rng.choices(FRAGMENTS, k=rng.randint(1, 12))) for _ in range(count))
    return [text for text in texts if text.strip()]

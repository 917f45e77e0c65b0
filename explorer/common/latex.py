"""Format tables as LaTeX. A cell's text is never interpreted as a command."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import groupby

COMMAND_BY_CHARACTER = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}
# Characters outside this set are missing from the default font encoding of pdfLaTeX.
NON_DEFAULT_CHARACTER = re.compile(r"[^ -~À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿŒœŁłŠšŽžČčĆćŃńŚśŌōŪū–—‘’“”…·→]")
# Hebrew, Arabic and neighbouring scripts, with the spaces and joiners between their letters.
RIGHT_TO_LEFT_LETTER = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
RIGHT_TO_LEFT_RUN = re.compile(f"({RIGHT_TO_LEFT_LETTER}(?:[ \u200c\u200d]*{RIGHT_TO_LEFT_LETTER})*)")
# Font names for Linux, macOS and Windows in order of preference, each with the OpenType script that it is shaped as.
# Fonts that are not installed are skipped.
FALLBACK_FONTS = (
    "Noto Serif/latn,DejaVu Serif/latn,Noto Naskh Arabic/arab,Times New Roman/arab,DejaVu Sans/arab,"
    "Noto Sans CJK SC/hani,Droid Sans Fallback/hani,Microsoft YaHei/hani,Malgun Gothic/hang,"
    "Noto Sans Devanagari/dev2,Nirmala UI/dev2,Noto Sans Thai/thai,Arial Unicode MS/hani"
)
# A table cannot load packages, so this uses only what the LaTeX kernel provides.
UNICODE_DEFINITIONS = r"""
% Some labels need more than the default fonts. LuaLaTeX finds installed fonts for them.
% Other engines use the document's fonts. Every engine stops at a missing character.
% To choose a font, define \UnicodeText and \RightToLeftText before this table.
\ifdefined\directlua
  \directlua{local regular, bold = {}, {}
    for name, script in string.gmatch("FALLBACK_FONTS", "([^,/]+)/([^,]+)") do
      if luaotfload.aux.resolve_fontname(name) then
        local font = "name:" .. name .. ":mode=harf;script=" .. script .. ";"
        table.insert(regular, font)
        table.insert(bold, font .. "embolden=3;")
      end
    end
    luaotfload.add_fallback("topictrail", regular)
    luaotfload.add_fallback("topictrailbold", bold)}%
  \DeclareFontFamily{TU}{topictrail}{}%
  \DeclareFontShape{TU}{topictrail}{m}{n}{<-> "[lmroman10-regular]:mode=harf;fallback=topictrail"}{}%
  \DeclareFontShape{TU}{topictrail}{b}{n}{<-> "[lmroman10-bold]:mode=harf;fallback=topictrailbold"}{}%
  \DeclareFontShape{TU}{topictrail}{bx}{n}{<-> ssub * topictrail/b/n}{}%
  \providecommand{\UnicodeText}[1]{{\fontfamily{topictrail}\selectfont #1}}%
  \providecommand{\RightToLeftText}[1]{\mbox{\textdir TRT\UnicodeText{#1}}}%
\else
  \providecommand{\UnicodeText}[1]{{\ifdefined\XeTeXversion\else\fontencoding{T1}\selectfont\fi #1}}%
  \providecommand{\RightToLeftText}{\UnicodeText}%
\fi
\tracinglostchars=3
""".replace("FALLBACK_FONTS", FALLBACK_FONTS)


def escape_latex(text: str) -> str:
    """Return `text` on one line and without control characters, for a cell of `format_latex_table`."""
    printable = (character for character in text if character.isspace() or unicodedata.category(character) != "Cc")
    parts = RIGHT_TO_LEFT_RUN.split(" ".join("".join(printable).split()))  # every second part is a match
    return "".join(
        f"\\RightToLeftText{{{part}}}" if index % 2 else _escape_words(part) for index, part in enumerate(parts)
    )


def format_latex_table(rows: Sequence[Sequence[str]], column_spec: str) -> str:
    """Return a `tabular` environment, for `\\input`. The cells are LaTeX already."""
    body = "".join(f"{' & '.join(row)} \\\\\n\\hline\n" for row in rows)
    table = f"\\begin{{tabular}}{{{column_spec}}}\n\\hline\n{body}\\end{{tabular}}"
    if "\\UnicodeText" in body or "\\RightToLeftText" in body:
        return f"\\begingroup{UNICODE_DEFINITIONS}{table}\\endgroup\n"
    return table + "\n"


def _escape_words(text: str) -> str:
    runs = []
    for needs_font, words in groupby(text.split(" "), lambda word: bool(NON_DEFAULT_CHARACTER.search(word))):
        run = "".join(map(_escape_character, " ".join(words)))
        runs.append(f"\\UnicodeText{{{run}}}" if needs_font else run)
    return " ".join(runs)


def _escape_character(character: str) -> str:
    if character in COMMAND_BY_CHARACTER:
        return f"\\{COMMAND_BY_CHARACTER[character]}{{}}"
    if character in "[]*":  # at the start of a row, these would be read as part of the preceding `\\`
        return f"{{{character}}}"
    if character in "&%$#_{}":
        return "\\" + character
    # Chinese and Japanese have no spaces at which a line could break.
    return character + "\\allowbreak{}" if unicodedata.east_asian_width(character) == "W" else character

import re
import unicodedata

from explorer.common.latex import COMMAND_BY_CHARACTER, escape_latex, format_latex_table
from tests.support.latex import compile_latex
from tests.support.random_text import generate_texts


def test_escaped_text_decodes_to_the_printable_text():
    character_by_command = {command: character for character, command in COMMAND_BY_CHARACTER.items()}
    token = r"\\(\w+)\{\}|\\([&%$#_{}])|\{([][*])\}|([^\\{}&%$#_~^])"
    font_group = re.compile(rf"\\(?:Unicode|RightToLeft)Text\{{((?:{token})*)\}}")
    for text in generate_texts(900):
        latex = font_group.sub(r"\1", escape_latex(text)).replace("\\allowbreak{}", "")

        decoded = "".join(character_by_command.get(name, "".join(rest)) for name, *rest in re.findall(token, latex))

        printable = "".join(letter for letter in " ".join(text.split()) if unicodedata.category(letter) != "Cc")
        assert (re.sub(token, "", latex), decoded.split()) == ("", printable.split())


def test_adjacent_right_to_left_labels_keep_their_order():
    assert escape_latex("(نجيب محفوظ, עמוס עוז)") == "(\\RightToLeftText{نجيب محفوظ}, \\RightToLeftText{עמוס עוז})"


def test_latin_labels_and_special_characters_compile_with_pdflatex(tmp_path):
    labels = ["[1] *50% & \\input{x} $a_b^c$ #1 ~ <|>", "Amélie – Łódź \x01", "Lech Wałęsa", "Þór Đorđe"]

    table = format_latex_table([[escape_latex(label)] for label in labels], "l")

    assert "Output written" in compile_latex(table, tmp_path, "pdflatex")

"""Patterns that bind `?n` to the entities whose names match a text."""

import re
from collections.abc import Sequence

from kg_cache.rdf.namespaces import ANNOTATION_PREDICATES, LABEL, SKOS_XL, AnnotationRole
from kg_cache.rdf.terms import RdfLiteral, serialize_term
from kg_cache.remote.dialects import Dialect
from kg_cache.remote.sparql.syntax import build_subquery, build_union, build_values

MAX_QUERY_WORDS = 8
MAX_SCANNED_LABELS = 250_000
# Virtuoso rejects a wildcard after fewer characters.
MIN_WILDCARD_PREFIX = 4


def split_query_words(text: str) -> list[str]:
    """Return lower-case words of letters and digits only, which no search syntax interprets."""
    return re.findall(r"[^\W_]+", text.lower())[:MAX_QUERY_WORDS]


def build_exact_label_pattern(dialect: Dialect, text: str, language: str) -> str:
    """Match `text` as a whole label, in its usual capitalizations. This reads only the matching index entries."""
    spellings = dict.fromkeys((text, text.title(), text.capitalize(), text.lower()))
    tags = (*dialect.get_language_tags(language), "")
    names = build_values("?name", (RdfLiteral(spelling, tag) for spelling in spellings for tag in tags))
    return build_union(f"{names} ?n {serialize_term(predicate)} ?name ." for predicate in dialect.label_predicates)


def build_word_pattern(dialect: Dialect, words: Sequence[str], restriction: str = "") -> str:
    """Match labels that contain each of `words`.

    Except on Virtuoso, this reads the labels of every `?n` that the triple pattern `restriction` matches, or without
    one, up to `MAX_SCANNED_LABELS` per predicate.
    """
    if dialect.text_search == "virtuoso":
        terms = [*words[:-1], words[-1] + "*" * (len(words[-1]) >= MIN_WILDCARD_PREFIX)]
        expression = RdfLiteral(" AND ".join(f"'{term}'" for term in terms))
        return f"{restriction} ?n <{LABEL}> ?name . ?name <bif:contains> {serialize_term(expression)} ."
    patterns = (
        f"{restriction} {pattern}"
        if restriction
        else build_subquery("?n ?name", pattern, f"LIMIT {MAX_SCANNED_LABELS}")
        for pattern in _list_name_patterns(dialect)
    )
    return build_union(f"{pattern} FILTER({build_word_test('?name', words)})" for pattern in patterns)


def build_label_overflow_pattern(dialect: Dialect) -> str:
    """Match something if a predicate has more than `MAX_SCANNED_LABELS` labels."""
    modifiers = f"LIMIT 1 OFFSET {MAX_SCANNED_LABELS}"
    return build_union(build_subquery("?n", pattern, modifiers) for pattern in _list_name_patterns(dialect))


def build_word_test(variable: str, words: Sequence[str]) -> str:
    """Return the condition that each of `words` starts a word. Non-ASCII scripts may lack spaces, so match anywhere."""
    patterns = (RdfLiteral("(^|[^a-z0-9])" * word.isascii() + word) for word in words)
    return " && ".join(f"REGEX(LCASE(STR({variable})), {serialize_term(pattern)})" for pattern in patterns)


def _list_name_patterns(dialect: Dialect) -> list[str]:
    aliases = ANNOTATION_PREDICATES[AnnotationRole.ALIAS] if dialect.is_generic else ()
    patterns = [f"?n {serialize_term(predicate)} ?name ." for predicate in (*dialect.label_predicates, *aliases)]
    roles = ("prefLabel", "altLabel") if dialect.is_generic else ()
    return patterns + [f"?n <{SKOS_XL}{role}> ?label . ?label <{SKOS_XL}literalForm> ?name ." for role in roles]

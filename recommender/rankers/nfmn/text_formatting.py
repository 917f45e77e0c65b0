"""English phrases for intents and reasons."""

import re

# Matches a relation label that is not a noun phrase: "award received", "member of", "starring".
NON_NOUN_PATTERN = re.compile(
    r".*(\b(of|by|on|in|at|for|to|with|from|as|after)|ed|ing|s|\W|[^a-z])|(is|has) .*|.* of .*"
)
IRREGULAR_PLURALS = {"person": "people", "human": "people", "child": "children", "series": "series"}


def format_intent_name(relation_label: str, subject_types: tuple[str, ...], language: str) -> str:
    """For example, "director" with the subject type "film" gives "directors and their films"."""
    if language != "en":
        return relation_label
    if NON_NOUN_PATTERN.fullmatch(relation_label):
        return f"“{relation_label}” links"
    type_labels = [label for label in subject_types if label.isascii() and " of " not in label]
    return " and their ".join(map(pluralize_phrase, (relation_label, *type_labels)))


def pluralize_phrase(phrase: str) -> str:
    modifiers, space, noun = phrase.rpartition(" ")
    regular_plural = re.sub(r"(?<=[^aeiou])y$", "ie", noun) + ("es" if noun.endswith(("s", "x", "ch", "sh")) else "s")
    return modifiers + space + IRREGULAR_PLURALS.get(noun.lower(), regular_plural)


def format_times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")

"""Facts as sentences. The rules are for English labels; other languages get "subject — relation: values"."""

import re
from collections.abc import Sequence

from explorer.common.text import truncate_text
from explorer.services.comparison import DistinctCell, SharedFact
from explorer.web.relation_phrases import PREPOSITIONS, describe_relation
from kg_cache import Relation

# Phrases for which the patterns below give a wrong or awkward sentence.
VERB_BY_PHRASE = {
    "instance of": "is an instance of",
    "subclass of": "is a subclass of",
    "member of": "is a member of",
    "member of political party": "is a member of",
    "member of sports team": "played for",
    "student of": "was a student of",
    "participant in": "took part in",
    "participant of": "took part in",
    "award received": "received",
    "position held": "held the position",
    "starring": "stars",
    "diplomatic relation": "has diplomatic relations with",
    "twinned administrative body": "is twinned with",
    "present in work": "appears in",
    "inception": "dates from",
    "spouse": "married",
    "conflict": "was involved in",
    "located in the administrative territorial entity": "is located in",
    "located in or next to body of water": "is in or next to",
    "located next to body of water": "is next to",
    "located in time zone": "is in the time zone",
    "located on terrain feature": "is located on",
    "contains administrative territorial entity": "contains",
    "languages spoken, written or signed": "speaks or writes",
    "point in time": "is dated",
    "born": "was born in",
    "died": "died in",
    "died in": "died in",
    "has part": "includes",
    "has part(s)": "includes",
}
VERB_PATTERN = re.compile(
    r"(?:is|was|has|won|took|gave|wrote|(?:follow|share|contain|appear|depict|use|replace|hold|treat|describe|present"
    r"|cite|connect|border|work|live|know|play|own|include|cause|report|belong|lead|depend|manage|teache)s)\b.*|\w{3,}ed"
)
PRESENT_PASSIVE_PATTERN = re.compile(
    r"(located|based|owned|used|depicted|known|related|followed|operated|spoken|held)\b.*"
)
PAST_PASSIVE_PATTERN = re.compile(rf"(\w{{3,}}ed|born|written|made|built|won) (.* )?({PREPOSITIONS})")
COMPLEMENT_PATTERN = re.compile(rf".* (of|{PREPOSITIONS})")
IRREGULAR_PLURALS = {"child": "children", "person": "people", "series": "series", "alma mater": "alma maters"}


def format_statement(subject: str, relation: Relation, values: Sequence[str], language: str = "en") -> str:
    """Return sentences that link `subject` to `values`. `relation` is as seen from `subject`."""
    phrase, objects = describe_relation(relation, language), join_names(values, language)
    if phrase.startswith("←"):
        forward = Relation(relation.iri, relation.label, incoming=False)
        return " ".join(format_statement(value, forward, [subject], language) for value in values)
    if language.partition("-")[0] != "en":
        return _end_sentence(f"{subject} — {phrase}: {objects}")
    if relation.incoming and phrase == f"has {relation.label.removesuffix(' of')}" and phrase not in VERB_BY_PHRASE:
        phrase = phrase.removeprefix("has ")
    if verb := _find_verb(phrase):
        return _end_sentence(f"{subject} {verb} {objects}")
    owner = f"{subject}’" if subject.endswith("s") else f"{subject}’s"
    noun = f"{_pluralize_noun(phrase)} include" if len(values) > 1 else f"{phrase} is"
    return _end_sentence(f"{owner} {noun} {objects}")


def join_names(names: Sequence[str], language: str = "en") -> str:
    separator = "; " if any("," in name for name in names) else ", "
    if len(names) < 2 or language.partition("-")[0] != "en":
        return separator.join(names)
    return f"{separator.join(names[:-1])} and {names[-1]}"


def describe_shared_relations(fact: SharedFact, language: str) -> str:
    return " / ".join(dict.fromkeys(describe_relation(relation, language) for relation in fact.relations if relation))


def describe_distinct_cell(cell: DistinctCell) -> str:
    rest = f" and {cell.count - len(cell.labels):,} more" * (cell.count > len(cell.labels))
    return "; ".join(truncate_text(label, 80) for label in cell.labels) + rest


def _find_verb(phrase: str) -> str | None:
    """Return the predicate of a sentence, or None if `phrase` is a noun."""
    if phrase in VERB_BY_PHRASE:
        return VERB_BY_PHRASE[phrase]
    if VERB_PATTERN.fullmatch(phrase):
        return phrase
    if PAST_PASSIVE_PATTERN.fullmatch(phrase) and not PRESENT_PASSIVE_PATTERN.fullmatch(phrase):
        return f"was {phrase}"
    if phrase.endswith(" of") and not phrase.startswith("part "):
        return f"is the {phrase}"
    return f"is {phrase}" if COMPLEMENT_PATTERN.fullmatch(phrase) else None


def _pluralize_noun(phrase: str) -> str:
    noun, preposition, rest = phrase.partition(" of ")
    if noun in IRREGULAR_PLURALS:
        noun = IRREGULAR_PLURALS[noun]
    elif re.search("[^aeiou]y$", noun):
        noun = noun[:-1] + "ies"
    elif not noun.endswith(("s", "ed")) or noun.endswith("ss"):
        noun += "es" if noun.endswith(("ss", "sh", "ch", "x")) else "s"
    return noun + preposition + rest


def _end_sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + "." * (not text.endswith("."))

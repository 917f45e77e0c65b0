"""Phrase a relation so that "<entity> <phrase> <neighbour>" reads correctly in either direction of the edge."""

import re
from functools import lru_cache

from kg_cache import Relation

SYMMETRIC_LABELS = frozenset(
    {
        *("spouse", "sibling", "partner", "unmarried partner", "relative", "friend", "knows", "colleague"),
        *("shares border with", "borders", "bordering", "connects with", "adjacent station", "diplomatic relation"),
        *("twinned administrative body", "twin town", "neighboring municipalities", "alongside", "associated acts"),
        *("different from", "opposite of", "said to be the same as", "same as", "related", "related to", "see also"),
    }
)
# Each label is the inverse of the other.
INVERSE_PAIRS = (
    ("follows", "followed by"),
    ("replaces", "replaced by"),
    ("uses", "used by"),
    ("depicts", "depicted in"),
    ("child", "parent"),
    ("predecessor", "successor"),
    ("previous work", "subsequent work"),
    ("before", "after"),
    ("broader", "narrower"),
    ("owned by", "owner of"),
    ("has effect", "has cause"),
    ("participant", "participant in"),
    ("parent organization", "subsidiary"),
)
# English labels that are common in Wikidata and DBpedia, and for which `INVERSE_RULES` gives a wrong or awkward phrase.
INVERSE_BY_LABEL = {
    **dict(INVERSE_PAIRS),
    **{inverse: label for label, inverse in INVERSE_PAIRS},
    **dict.fromkeys(("cast member", "starring", "actor"), "appears in"),
    **dict.fromkeys(("award", "awards", "award received"), "awarded to"),
    **dict.fromkeys(("country of citizenship", "nationality"), "home country of"),
    **dict.fromkeys(("place of birth", "birth place", "born in"), "birthplace of"),
    **dict.fromkeys(("educated at", "alma mater"), "alma mater of"),
    **dict.fromkeys(("influences", "influenced by"), "influenced"),
    **dict.fromkeys(("located in", "located in the administrative territorial entity"), "contains"),
    **dict.fromkeys(("member of sports team", "played for", "plays for"), "has player"),
    **dict.fromkeys(("named after", "named for"), "gave its name to"),
    **dict.fromkeys(("based on", "after a work by"), "basis of"),
    **dict.fromkeys(("father", "mother"), "parent of"),
    **dict.fromkeys(("works at", "works for"), "employer of"),
    **dict.fromkeys(("language used", "languages spoken, written or signed"), "spoken by"),
    **dict.fromkeys(("located in or next to body of water", "located next to body of water"), "has on its shore"),
    "applies to jurisdiction": "jurisdiction of",
    "archives at": "holds the archives of",
    "characters": "character in",
    "cites work": "cited by",
    "conflict": "involved",
    "contains administrative territorial entity": "located in",
    "described by source": "describes",
    "drug used for treatment": "treats",
    "has works in the collection": "holds works by",
    "headquarters location": "headquarters of",
    "lives in": "home of",
    "located in time zone": "time zone of",
    "located on terrain feature": "location of",
    "member of political party": "has member",
    "nominated for": "nominee",
    "part of the series": "has part",
    "participating team": "took part in",
    "position held": "held by",
    "present in work": "features",
    "presented by": "presents",
    "published in": "published",
    "winner": "won",
}
PREPOSITIONS = "by|in|on|at|for|to|with|from|as|after|into"
# (pattern, replacement). The first pattern that matches the whole label applies.
INVERSE_RULES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"(?:is )?(\w+ed) by", r"\1"),  # founded by -> founded
        (r"(?:is (?:an? |the )?)?(.+) of", r"has \1"),  # member of -> has member
        (r"has (?:an? )?(.+)", r"\1 of"),  # has part -> part of
        (r"(\w{2,}[^e]ed)", r"\1 by"),  # influenced -> influenced by
        # Any other verb phrase has no regular inverse. A final "s" may be a verb's ("teaches") or a plural's.
        (rf"(.*\b(?:{PREPOSITIONS})|(?:is|was|are) .*|\w*[^sui]s(?: .*)?|.*[^a-z)])", r"← \1"),
        (r"(.+)", r"\1 of"),  # director -> director of
    )
)


def describe_relation(relation: Relation, language: str = "en") -> str:
    """Return the phrase that links an entity to a neighbour, given their `relation` as seen from the entity.

    An outgoing relation keeps its label. An incoming one gets the inverse that the graph declares, else its English
    inverse, or "← label" if none is known.
    """
    if not relation.incoming:
        return relation.label
    return relation.inverse_label or invert_label(relation.label, language)


@lru_cache(maxsize=4096)
def invert_label(label: str, language: str = "en") -> str:
    """The tables apply in every `language`, because a graph falls back to English labels. The rules do not."""
    key = label.lower()
    if key in SYMMETRIC_LABELS:
        return label
    if key in INVERSE_BY_LABEL:
        return INVERSE_BY_LABEL[key]
    for pattern, replacement in INVERSE_RULES if language == "en" else ():
        if match := pattern.fullmatch(label):
            return match.expand(replacement)
    return f"← {label}"

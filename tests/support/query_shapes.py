"""Find the query shapes that make Blazegraph or QLever scan a store. Neither engine can be part of the test suite."""

import re

from rdflib import Variable
from rdflib.plugins.sparql.parser import parseQuery

# Wikibase has only thousands of properties, so a pattern on them may be computed whole.
PROPERTY_PREDICATE_PATTERN = re.compile("directClaim|propertyType")


def shorten_query(query):
    """Keep one term of each VALUES block and IN list. The shape is the same, and parsing is much faster."""
    query = re.sub(r'(VALUES \?\w+ \{ )("[^"]*"\S*|\S+) [^}]*\}', r"\1\2 }", query)
    return re.sub(r'(IN \()(<[^>]*>|"[^"]*")[^()]*\)', r"\1\2)", query)


def find_shape_violations(query, check_optionals=True):
    """Return a description of each violation of the rules in `kg_cache.remote.sparql.syntax`.

    `check_optionals` adds the rules that only QLever needs.
    """
    return list(_check_select(parseQuery(shorten_query(query))[1], check_optionals))


def _check_select(select, check_optionals):
    stops_early = "limitoffset" in select and "orderby" not in select and "groupby" not in select
    yield from _check_group(select["where"], set(), stops_early, check_optionals)


def _check_group(group, outer_variables, stops_early, check_optionals):
    if group.name == "SubSelect":
        yield from _check_select(group, check_optionals)
        return
    parts, triples = _list_parts(group), _list_triples(group)
    if triples and any(part.name == "GroupOrUnionGraphPattern" for part in parts):
        yield "triple patterns share a group with a subquery or a UNION"
    has_values = [part for part in parts if part.name == "InlineData"]
    if has_values and not triples:
        yield "VALUES is not in the group of its triple patterns"
    bound = outer_variables | {variable for part in has_values for variable in part["var"]}
    # A constant object may be a hub, so it restricts a pattern only together with a LIMIT.
    unrestricted = _list_unrestricted_triples(triples, bound, objects_restrict=stops_early)
    is_plain_scan = stops_early and len(parts) == 1
    if unrestricted and not is_plain_scan and not PROPERTY_PREDICATE_PATTERN.search(str(triples)):
        yield f"nothing restricts the pattern with the subject {unrestricted[0][0]}"
    for index, part in enumerate(parts):
        if part.name == "GroupOrUnionGraphPattern":
            for branch in part["graph"]:
                yield from _check_group(branch, set(), stops_early, check_optionals)
        elif part.name in ("OptionalGraphPattern", "MinusGraphPattern"):
            preceding = {Variable(name) for name in re.findall(r"Variable\('(\w+)'\)", repr(parts[:index]))}
            is_joined = part.name == "OptionalGraphPattern"
            yield from _check_group(part["graph"], preceding if is_joined else set(), False, check_optionals)
            if check_optionals and is_joined:
                yield from _check_optional(part["graph"])


def _check_optional(group):
    triples, filters = _list_triples(group), [repr(part) for part in _list_parts(group) if part.name == "Filter"]
    if len(triples) != 1 and not PROPERTY_PREDICATE_PATTERN.search(str(triples)):
        yield "an OPTIONAL has several triple patterns"
    if any(text.count("Builtin_LANG_") != 1 or "'op': '='" not in text for text in filters):
        yield "an OPTIONAL has a filter other than a test for one language"


def _list_unrestricted_triples(triples, bound, objects_restrict):
    remaining = list(triples)
    while restricted := [
        (subject, predicate, value)
        for subject, predicate, value in remaining
        if not isinstance(subject, Variable)
        or subject in bound
        or (value in bound if isinstance(value, Variable) else objects_restrict)
    ]:
        bound = bound | {term for triple in restricted for term in triple[::2] if isinstance(term, Variable)}
        remaining = [triple for triple in remaining if triple not in restricted]
    return remaining


def _list_parts(group):
    return list(group["part"]) if "part" in group else []


def _list_triples(group):
    blocks = (part["triples"] for part in _list_parts(group) if part.name == "TriplesBlock")
    terms = [term for block in blocks for statement in block for term in statement]
    return [tuple(terms[index : index + 3]) for index in range(0, len(terms), 3)]

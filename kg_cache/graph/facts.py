"""Turn the literals that are not annotations into fact nodes."""

from collections import defaultdict
from collections.abc import Iterator
from hashlib import blake2b

import numpy as np

from kg_cache.graph.annotations import get_language_rank
from kg_cache.graph.model import FACT_PREFIX
from kg_cache.graph.rules.noise import NON_FACT_PREDICATES
from kg_cache.graph.triple_table import TripleTable
from kg_cache.rdf.formatting import format_literal, format_number
from kg_cache.rdf.namespaces import LABEL
from kg_cache.rdf.terms import POSITIONAL_BLANK_PATTERN, RdfLiteral, Triple

UNTRANSLATED_TAGS = ("", "und")


def convert_literals_to_facts(table: TripleTable) -> dict[str, int]:
    """Replace each literal by a node that is labelled with its formatted value.

    The translations of a value become one node with a label in each language.

    Returns:
        The literal index of each fact that has no language tag, by fact id.
    """
    rows = (table.objects < 0) & ~table.match_predicates(NON_FACT_PREDICATES)
    converter = _FactConverter(table)
    table.add_triples(converter.convert_literals(table.iter_literals(rows)))
    table.remove_rows(np.pad(rows, (0, len(table.objects) - len(rows))))
    return converter.literal_indices


class _FactConverter:
    def __init__(self, table: TripleTable) -> None:
        self._table = table
        self.literal_indices: dict[str, int] = {}

    def convert_literals(self, literals: Iterator[tuple[str, str, RdfLiteral, int]]) -> Iterator[Triple]:
        # (subject, predicate) -> language -> text -> literal index
        translations: dict[tuple[str, str], dict[str, dict[str, int]]] = defaultdict(lambda: defaultdict(dict))
        for subject, predicate, literal, index in literals:
            text = self._table.formatted_values.get(index) or format_literal(literal.value, literal.datatype, predicate)
            if not (text := text.strip()):
                continue
            if literal.language not in UNTRANSLATED_TAGS:
                translations[subject, predicate][literal.language.lower()][text] = index
                continue
            fact_id = self._assign_id(subject, predicate, text, index)
            yield subject, predicate, fact_id
            if fact_id not in self.literal_indices:
                label = format_number(text, literal.datatype, self._table.units.get(index))
                yield fact_id, LABEL, RdfLiteral(label, literal.language)
                if not literal.language:
                    self.literal_indices[fact_id] = index
        for (subject, predicate), texts_by_language in translations.items():
            yield from self._merge_translations(subject, predicate, texts_by_language)

    def _merge_translations(self, subject: str, predicate: str, texts: dict[str, dict[str, int]]) -> Iterator[Triple]:
        """Make one fact of each value in the language closest to English. Other languages label them in file order."""
        languages = sorted(texts, key=lambda tag: (get_language_rank(tag, "en"), -len(texts[tag]), tag))
        fact_ids = [self._assign_id(subject, predicate, text, index) for text, index in texts[languages[0]].items()]
        yield from ((subject, predicate, fact_id) for fact_id in fact_ids)
        for language in languages:
            for fact_id, (text, index) in zip(fact_ids, texts[language].items(), strict=False):
                yield fact_id, LABEL, RdfLiteral(text, language)
                if (translation_id := self._assign_id(subject, predicate, text, index)) not in fact_ids:
                    self._table.replaced_ids[translation_id] = fact_id

    def _assign_id(self, subject: str, predicate: str, text: str, literal_index: int) -> str:
        """Return the id of a fact. If its subject has replaced another node, record the id that it had there."""
        fact_id = _hash_fact(subject, predicate, text)
        original_subject = self._table.node_ids[self._table.literal_subjects[literal_index]]
        if original_subject != subject:
            former_id = _hash_fact(original_subject, predicate, text)
            self._table.replaced_ids[former_id] = fact_id
            if POSITIONAL_BLANK_PATTERN.fullmatch(original_subject):
                self._table.positional_ids.add(former_id)
        return fact_id


def _hash_fact(subject: str, predicate: str, text: str) -> str:
    return FACT_PREFIX + blake2b(f"{subject} {predicate} {text}".encode(), digest_size=10).hexdigest()

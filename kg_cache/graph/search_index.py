"""A prefix search index, which tolerates typos, over the names (labels and aliases) of nodes."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Self

import numpy as np

from kg_cache.graph.arrays import BoolArray, FloatArray, IntArray, RaggedArray, StringArray, sort_distinct

# Chinese and Japanese have no spaces between words, so each character is a token.
CJK_RANGES = "\u3040-\u30ff\u3400-\u9fff"
WORD_PATTERN = re.compile(f"[{CJK_RANGES}]|[^\\W_{CJK_RANGES}]+")
ASCII_WORD_TABLE = bytes(
    ord(char.lower() if char.isascii() and char.isalnum() else " ") for char in map(chr, range(256))
)
ACCENT_PATTERN = re.compile("[\u0300-\u036f]")
MAX_QUERY_WORDS = 24
MIN_LENGTH_FOR_ONE_EDIT = 4
MIN_LENGTH_FOR_TWO_EDITS = 9
MAX_CORRECTED_QUERY_WORDS = 6  # each word costs one scan of the vocabulary
# In units of log notability. An exact match outranks every partial one.
WHOLE_NAME_BONUS = 100.0
LABEL_BONUS = 1.0


def tokenize_text(text: str) -> list[str]:
    """Return the words of `text`, case-folded and without accents."""
    if text.isascii():  # the same result, several times faster
        return text.encode().translate(ASCII_WORD_TABLE).decode().split()
    return WORD_PATTERN.findall(ACCENT_PATTERN.sub("", unicodedata.normalize("NFKD", text)).casefold())


@dataclass(frozen=True)
class SearchIndex:
    """An inverted index from words to names. `name_nodes`, `word_counts` and `is_label` have one entry per name."""

    vocabulary: StringArray
    postings: RaggedArray  # word -> the names that contain it
    label_words: RaggedArray  # node -> the words of its labels
    name_nodes: IntArray
    word_counts: IntArray
    is_label: BoolArray

    @classmethod
    def from_names(cls, names: Iterable[str], name_nodes: IntArray, is_label: BoolArray, node_count: int) -> Self:
        """Index `names`, to which `name_nodes` and `is_label` are parallel."""
        word_indices: dict[str, int] = defaultdict(count().__next__)
        unsorted_tokens, token_counts = array("i"), array("i")
        for words in map(tokenize_text, names):
            unsorted_tokens.extend(map(word_indices.__getitem__, words))
            token_counts.append(len(words))
        vocabulary = sorted(word_indices)
        sorted_indices = np.argsort(np.fromiter(map(word_indices.__getitem__, vocabulary), np.int32)).astype(np.int32)
        token_words = sorted_indices[np.frombuffer(unsorted_tokens, np.int32)]
        word_counts = np.array(token_counts, dtype=np.int32)
        token_names = np.repeat(np.arange(len(word_counts), dtype=np.int32), word_counts)
        is_in_label = is_label[token_names]
        return cls(
            StringArray.from_strings(vocabulary),
            RaggedArray.from_pairs(token_words, token_names, len(vocabulary)),
            RaggedArray.from_pairs(name_nodes[token_names[is_in_label]], token_words[is_in_label], node_count),
            name_nodes.astype(np.int32),
            word_counts,
            is_label,
        )

    def find_matching_nodes(self, query: str) -> IntArray:
        """Return the nodes with a name in which every word of `query` is the prefix of some word."""
        return sort_distinct(self.name_nodes[self._find_names(tokenize_text(query))])

    def search_nodes(self, query: str, notability: FloatArray, is_excluded: BoolArray, limit: int) -> list[int]:
        """Return up to `limit` matching nodes: exact matches first, then by notability with a bonus for labels.

        If no name matches, the words of `query` also match the words within a small edit distance.
        """
        query_words = tokenize_text(query)
        names = self._find_names(query_words)
        names = names[~is_excluded[self.name_nodes[names]]]
        if not len(names) and len(query_words) <= MAX_CORRECTED_QUERY_WORDS:
            names = self._find_names(query_words, tolerates_typos=True)
            names = names[~is_excluded[self.name_nodes[names]]]
        if not len(names):
            return []
        is_exact = self.word_counts[names] == len(query_words)
        for word in map(self.vocabulary.find_index, query_words[:MAX_QUERY_WORDS]):
            is_exact &= np.isin(names, [] if word is None else self.postings[word])
        bonuses = WHOLE_NAME_BONUS * is_exact + LABEL_BONUS * self.is_label[names]
        scores = np.zeros(len(is_excluded))
        np.maximum.at(scores, self.name_nodes[names], 1 + np.log1p(notability[self.name_nodes[names]]) + bonuses)
        nodes = np.flatnonzero(scores)
        if len(nodes) > limit:  # a one-letter query matches too many nodes to sort
            nodes = nodes[scores[nodes] >= np.partition(scores[nodes], -limit)[-limit]]
        return [int(node) for node in nodes[np.argsort(-scores[nodes], kind="stable")[:limit]]]

    def _find_names(self, prefixes: list[str], tolerates_typos: bool = False) -> IntArray:
        matches_all = np.full(len(self.name_nodes), bool(prefixes))
        for prefix in prefixes[:MAX_QUERY_WORDS]:
            words, offsets = self.vocabulary.find_prefix_range(prefix), self.postings.offsets
            matches_prefix = np.zeros_like(matches_all)
            matches_prefix[self.postings.values[offsets[words.start] : offsets[words.stop]]] = True
            if tolerates_typos:
                matches_prefix[self.postings.take_rows(self._find_similar_words(prefix)).values] = True
            matches_all &= matches_prefix
        return np.flatnonzero(matches_all)

    def _find_similar_words(self, word: str) -> IntArray:
        """Return the vocabulary indices of the words of which `word` is a misspelling, or a misspelled prefix.

        An edit is an insertion, deletion, substitution or transposition. Numbers are never corrected.
        """
        # Imported here, because the process that indexes a file never searches.
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if len(word) < MIN_LENGTH_FOR_ONE_EDIT or not word.isalpha():
            return np.zeros(0, np.int64)
        max_edits = 1 if len(word) < MIN_LENGTH_FOR_TWO_EDITS else 2
        matches = process.extract(word, self._words, scorer=OSA.distance, score_cutoff=max_edits, limit=None)
        indices = [index for _, _, index in matches]
        # A misspelled prefix must start with the right two letters, or it would match too many words.
        candidates = self.vocabulary.find_prefix_range(word[:2])
        prefixes = [self._words[index][: len(word)] for index in candidates]
        matches = process.extract(word, prefixes, scorer=OSA.distance, score_cutoff=1, limit=None)
        return np.array([*indices, *(candidates[index] for _, _, index in matches)], np.int64)

    @cached_property
    def _words(self) -> list[str]:
        """The decoded vocabulary. It is built at the first query that has no match."""
        return [self.vocabulary[index] for index in range(len(self.vocabulary))]

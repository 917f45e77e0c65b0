"""A static text encoder: the vector of a text is the normalized sum of the embeddings of its word pieces."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import chain
from pathlib import Path
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from kg_cache.graph.array_files import read_arrays, write_arrays
from kg_cache.graph.arrays import FloatArray, IntArray, compute_offsets
from kg_cache.graph.search_index import tokenize_text
from recommender.data.model_paths import TEXT_ENCODER_PATH

TEXT_WIDTH = 128
MAX_TEXT_LENGTH = 200  # characters; the rest of a text is not read
MAX_PIECE_LENGTH = 18
CONTINUATION_PREFIX = "##"
TOKEN_CACHE_SIZE = 65_536


class TextEncoder:
    def __init__(self, tokens: Sequence[str], embeddings: FloatArray) -> None:
        """`tokens` is a WordPiece vocabulary, and `embeddings` has the shape (tokens, `TEXT_WIDTH`)."""
        self._token_indices = {token: index for index, token in enumerate(tokens)}
        self._embeddings = embeddings
        self.tokenize_text = lru_cache(TOKEN_CACHE_SIZE)(self._tokenize_text)
        self._tokenize_word = lru_cache(TOKEN_CACHE_SIZE)(self._split_word)

    def encode_texts(self, texts: Sequence[str]) -> FloatArray:
        """Return a unit vector for each text, or zeros for a text without words. -> (texts, `TEXT_WIDTH`)"""
        token_lists = [self.tokenize_text(text[:MAX_TEXT_LENGTH]) for text in texts]
        offsets = compute_offsets([len(tokens) for tokens in token_lists])
        return sum_unit_vectors(self._embeddings, np.fromiter(chain.from_iterable(token_lists), np.int32), offsets)

    def is_english(self, text: str) -> bool:
        """Estimate whether `text` is English: ASCII words that average at most two pieces. Codes such as P17 fail."""
        words = [word for word in tokenize_text(text) if word.isascii() and word.isalpha()]
        return bool(words) and len(self.tokenize_text(text[:MAX_TEXT_LENGTH])) <= 2 * len(words)

    def save(self, path: Path, metadata: dict[str, str]) -> None:
        """Write the encoder with 8-bit embeddings, each with its own scale."""
        scales = np.abs(self._embeddings).max(1, keepdims=True) / 127
        arrays = {
            "tokens": np.frombuffer("\n".join(self._token_indices).encode(), dtype=np.uint8),
            "embeddings": np.round(self._embeddings / scales).astype(np.int8),
            "scales": scales.astype(np.float32),
        }
        write_arrays(path, arrays, metadata)

    def _tokenize_text(self, text: str) -> list[int]:
        return [token for word in tokenize_text(text) for token in self._tokenize_word(word)]

    def _split_word(self, word: str) -> list[int]:
        """Return the longest known piece at each position.

        A character outside the vocabulary is hashed to an arbitrary token, so texts that share it are similar.
        """
        if word in self._token_indices:
            return [self._token_indices[word]]
        tokens, start, prefix = [], 0, ""
        while start < len(word):
            for end in range(min(len(word), start + MAX_PIECE_LENGTH), start, -1):
                if (index := self._token_indices.get(prefix + word[start:end])) is not None:
                    break
            tokens.append(crc32(word[start].encode()) % len(self._embeddings) if index is None else index)
            start, prefix = end, CONTINUATION_PREFIX
        return tokens


@cache
def load_text_encoder() -> TextEncoder:
    arrays, _ = read_arrays(TEXT_ENCODER_PATH)
    return TextEncoder(arrays["tokens"].tobytes().decode().split("\n"), arrays["embeddings"] * arrays["scales"])


def sum_unit_vectors(table: FloatArray, indices: IntArray, offsets: IntArray) -> FloatArray:
    """Sum the rows `table[indices]` within each range of `offsets`, and scale each non-zero sum to length 1."""
    if len(offsets) == 2:  # building the matrix would take longer than the sum
        return normalize_vectors(table[indices].sum(0, keepdims=True))
    selection = csr_array((np.ones(len(indices), np.float32), indices, offsets), shape=(len(offsets) - 1, len(table)))
    return normalize_vectors(selection @ table)


def normalize_vectors(vectors: FloatArray) -> FloatArray:
    """Scale each non-zero row to length 1."""
    unit_vectors: FloatArray = vectors / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
    return unit_vectors

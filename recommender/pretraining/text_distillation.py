"""Reduce a Model2Vec static embedding model to the shipped text encoder."""

import json
from pathlib import Path

from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

from kg_cache.graph.search_index import tokenize_text
from recommender.data.text_encoder import CONTINUATION_PREFIX, TEXT_WIDTH, TextEncoder

TEACHER_MODEL = "minishlab/potion-base-8M"
TEACHER_CREDIT = f"Derived from {TEACHER_MODEL} by Stephan Tulkens and Thomas van Dongen (Minish Lab), MIT licence"


def distil_text_encoder(model_directory: Path | None = None) -> TextEncoder:
    """Keep the first `TEXT_WIDTH` principal components of the tokens that `tokenize_text` can produce.

    Args:
        model_directory: A copy of `TEACHER_MODEL`. If None, it is downloaded from the Hugging Face Hub.
    """
    directory = model_directory or Path(
        snapshot_download(TEACHER_MODEL, allow_patterns=["tokenizer.json", "model.safetensors"])
    )
    vocabulary = json.loads((directory / "tokenizer.json").read_text(encoding="utf-8"))["model"]["vocab"]
    tokens = [token for token in vocabulary if tokenize_text(token) == [token.removeprefix(CONTINUATION_PREFIX)]]
    embeddings = load_file(directory / "model.safetensors")["embeddings"]
    return TextEncoder(tokens, embeddings[[vocabulary[token] for token in tokens], :TEXT_WIDTH])

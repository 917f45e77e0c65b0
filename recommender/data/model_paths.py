"""Locations of model files."""

from pathlib import Path

MODEL_FILE = "model.safetensors"
SHIPPED_MODEL_DIRECTORY = Path(__file__).parents[1] / "shipped"
TEXT_ENCODER_PATH = SHIPPED_MODEL_DIRECTORY / "text_encoder.safetensors"
RELATION_MODEL_PATH = SHIPPED_MODEL_DIRECTORY / "relation_model.safetensors"

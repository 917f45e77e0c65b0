"""Torch layers, batching and the training loop shared by rankers."""

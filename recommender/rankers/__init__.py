"""Implementations of the `Ranker` protocol."""

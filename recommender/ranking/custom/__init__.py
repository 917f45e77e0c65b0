"""Rankers that researchers write: a function or a class over plain objects. See docs/own-ranker.md."""

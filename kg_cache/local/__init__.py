"""Graphs read from local files."""

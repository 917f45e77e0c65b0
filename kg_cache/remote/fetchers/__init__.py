"""Fetchers that turn queries into cache records."""

"""The in-memory graph: arrays, builder and search index."""

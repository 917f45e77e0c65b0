"""KGIN as published, with an embedding for each known user, and its baselines, data files and evaluation protocol."""

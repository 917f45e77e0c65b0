"""Parsers from graph files to triples."""

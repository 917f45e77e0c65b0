"""Graphs behind a SPARQL endpoint: Wikidata, DBpedia, or any other."""

"""SPARQL query construction and result parsing."""

"""RDF terms, namespaces and display formatting."""

"""Graph views, as pure functions from a topic result to Cytoscape elements."""

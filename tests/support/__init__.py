"""Real SPARQL engines on loopback, behind a front that behaves and fails as the public services do."""

"""Panels of the session screen, as pure functions of a topic result."""

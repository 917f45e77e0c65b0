"""Simulated participants, for rehearsals and tests."""

"""Screens shown outside a session."""

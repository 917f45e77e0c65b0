"""Converters from other data formats to sessions."""

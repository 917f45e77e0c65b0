"""The disk cache of endpoint results."""

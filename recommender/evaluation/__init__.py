"""Offline evaluation: train rankers, score them on held-out sessions, and report metrics with confidence intervals."""

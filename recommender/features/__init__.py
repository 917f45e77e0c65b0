"""NumPy features shared by rankers."""

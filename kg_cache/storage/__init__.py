"""File system and SQLite access."""

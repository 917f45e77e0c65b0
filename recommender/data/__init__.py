"""Sessions, session files and vocabularies."""

"""The clock, and text and table formatting."""

"""Training of the shipped weights. See docs/model.md."""

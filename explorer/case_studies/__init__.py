"""Case studies in the style of the paper's Table V: requests beside their Top-3."""

"""The model of Yang et al., "Entity Recommendation with Negative Feedback Memory Networks", as published.

Equation and algorithm numbers in this package are the paper's. docs/research.md lists the deviations.
"""

"""The eight baselines of Yang et al. (section V-C) and three heuristics. Each implements the `Ranker` protocol."""

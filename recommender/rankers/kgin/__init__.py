"""The Knowledge Graph-based Intent Network (Wang et al., WWW 2021).

Equation numbers K1 to K11 are those of docs/kgin.md. Shapes: N entities, R directed relations, P intents, L layers,
B users or sessions, m candidates, and d = `KginConfig.width`.
"""

"""The knowledge-aware baselines of KGIN's slides. docs/kgin.md lists where each departs from its paper.

Shapes: B clicks in a batch, N entities, R directed relations, d = `KginConfig.width`.
"""

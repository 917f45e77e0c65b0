"""Rules that rewrite a `TripleTable`, so that its edges are the ones a user expects to explore.

The same rules apply to files and to the triples fetched from endpoints.
"""

"""`nfmn`, the default ranker: the Negative Feedback Memory Network, adapted to graphs that it was not trained on."""

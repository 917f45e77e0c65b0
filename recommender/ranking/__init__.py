"""The ranking request, the `Ranker` protocol, Top-K selection and explanations."""

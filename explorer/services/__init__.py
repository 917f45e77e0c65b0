"""Use cases that return typed results, independent of Flask, Dash and HTML."""

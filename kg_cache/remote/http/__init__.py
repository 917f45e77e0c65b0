"""HTTP transport, response classification and rate limits."""

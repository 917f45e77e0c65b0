"""The JSON API, over the same services as the page. See docs/api.md."""

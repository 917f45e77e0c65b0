"""Inspect the component trees in a response's regions."""


def find_components(content, tag):
    """Yield each component of type `tag` in `content`, in document order."""
    if isinstance(content, list | tuple):
        for child in content:
            yield from find_components(child, tag)
    elif isinstance(content, dict):
        if content["type"] == tag:
            yield content
        yield from find_components(content["props"].get("children"), tag)

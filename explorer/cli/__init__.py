"""The Typer commands of `topictrail`."""

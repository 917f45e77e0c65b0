"""`python -m explorer` is `topictrail`."""

from explorer.cli.main import main

main()

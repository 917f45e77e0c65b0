"""Start the explorer. This is `topictrail serve`, and takes the same options."""

import sys

from explorer.cli.main import main

if __name__ == "__main__":
    main(["serve", *sys.argv[1:]])

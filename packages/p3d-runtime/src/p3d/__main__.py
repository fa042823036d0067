"""`python -m p3d` is the `p3d` command."""

import sys

from p3d._cli.main import main

if __name__ == "__main__":
    sys.exit(main())

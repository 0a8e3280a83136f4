"""`python -m askcause`."""

import sys

from askcause.cli import main

if __name__ == "__main__":
    sys.exit(main())

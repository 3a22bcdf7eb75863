"""`python -m clarifystl`."""

import sys

from clarifystl.cli import main

sys.exit(main())

import sys

from knotgym.cli import main

sys.exit(main())

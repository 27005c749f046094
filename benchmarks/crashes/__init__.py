"""Killing the service at seeded moments, and checking what it had promised: python -m benchmarks.crashes"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "tests"))  # its helpers import each other by these names

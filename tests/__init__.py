import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]

# Last on the path, the checkout gives `tests` and `benchmarks` but hides no installed Readgauge.
sys.path[:] = [*(entry for entry in sys.path if Path(entry).resolve() != ROOT), str(ROOT)]

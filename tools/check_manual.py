"""Compare the manual's seeded figures with results/tables/. With --write, copy them into the manual."""

import sys
from pathlib import Path

from manual import faults
from portcast.errors import PortcastError, exit_on_error
from portcast.paths import RESULTS

with exit_on_error():
    if found := list(faults(Path(), RESULTS / "tables", write="--write" in sys.argv)):
        raise PortcastError("the manual disagrees with the results.\n\n" + "\n\n".join(found))
    print("The manual agrees with the results.")

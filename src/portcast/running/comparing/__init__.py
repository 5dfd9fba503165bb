"""Whether two runs gave the same results. `reference.py` is the way in."""

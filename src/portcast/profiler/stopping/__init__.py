"""Profiles the first steps of a long run (`--stop-after`).

A scouting run of the instrumented build only counts, and ends wherever it is when its time is up. Its
counters show the loop that steps through time, and how many steps fit. Every later run then stops after just
that many, so that all runs and all ranks cover the same steps. The instrumented run counts them in its hooks
(runtime/steps.c), and a native run with breakpoints (sampler/breakpoints.c).
"""

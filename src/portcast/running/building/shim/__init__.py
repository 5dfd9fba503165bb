"""Runs in the place of each compiler of a build, under the guard. native/compilers.c starts it.

Its start is paid for every file, so it imports only the quickest parts of the standard library. That rules
out pathlib, subprocess, json, dataclasses and typing.
"""

"""Runs each `portcast` command in a fork of a Python that has done the imports, which are slow.

That Python runs no command itself, so each still gets a process in which nothing has happened.
"""

import gc
import json
import os
import runpy
import subprocess
import sys
import tempfile
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path

IMPORTED = [
    *("cli", "cli.coverage", "advice.advisor", "advice.text.page", "advice.text.screen", "port.repair"),
    *("measure.importing", "measure.kit", "parameters.fit", "parameters.views", "clocks.advice"),
]
READ_AT_START = ("PYTHON", "LD_", "LC_", "LANG", "OMP_", "OPENBLAS_")


def _read_at_start(environment):
    return {name: value for name, value in environment.items() if name.startswith(READ_AT_START)}


class WarmPython(subprocess.Popen):
    def __init__(self):
        self._started_with = _read_at_start(os.environ)
        super().__init__([sys.executable, __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def can_run(self, cwd=None, env=os.environ, input="", **others):
        """Whether it can do as `subprocess.run` does with these options."""
        return not input and not others and _read_at_start(env) == self._started_with

    def run(self, words, cwd=".", env=os.environ, input=""):
        with tempfile.TemporaryDirectory() as folder:
            outputs = [Path(folder, "output"), Path(folder, "errors")]
            request = [words, Path(cwd).absolute(), dict(env), outputs]
            print(json.dumps(request, default=str), file=self.stdin, flush=True)
            status = int(self.stdout.readline())
            return subprocess.CompletedProcess(words, status, *(path.read_text() for path in outputs))


def _become_command(words, cwd, environment, outputs):
    for number, path in enumerate([os.devnull, *outputs]):
        with Path(path).open("wb" if number else "rb") as file:
            os.dup2(file.fileno(), number)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    sys.argv[1:] = words
    runpy.run_module("portcast", run_name="__main__")


def _serve():
    for name in IMPORTED:
        import_module(f"portcast.{name}")
    gc.freeze()  # or each fork would copy all that it has inherited, to search it for garbage
    for request in sys.stdin:
        command = get_context("fork").Process(target=_become_command, args=json.loads(request))
        command.start()
        command.join()
        print(command.exitcode, flush=True)


if __name__ == "__main__":
    _serve()

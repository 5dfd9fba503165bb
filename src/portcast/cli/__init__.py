"""The `portcast` command. Each subcommand imports what it needs when it runs, so that `--help` is quick."""

import sys
from importlib import import_module

import typer

from portcast.errors import exit_on_error

COMMANDS = [
    "advise",
    "port",
    "check",
    "profile",
    "devices",
    "kit",
    "import_",
    "clocks",
    "fit",
    "cache",
    "init",
]

app = typer.Typer(
    help="Forecast from CPU runs which loops are worth porting to a GPU, and what the program gains.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(lambda: None)
for name in COMMANDS:
    app.command(name.rstrip("_"))(import_module(f"portcast.cli.{name}").command)


def main() -> None:
    # A user's text may hold letters that the terminal's encoding lacks.
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    with exit_on_error():
        app(prog_name="portcast")

"""The entry point of the command, and of `python -m adverb_mining`."""

import gc
import io
import signal
import sys

import click

from adverb_mining.cli import main
from adverb_mining.extras import hide_torch_from_spacy

_OBJECTS_BETWEEN_COLLECTIONS = 20_000


def run() -> None:
    """Prepare a process of our own, and run the command in it."""
    # As an exception, a job scheduler's signal lets partial files and workers be cleaned up.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):  # a caption may hold what the terminal cannot show
        sys.stdout.reconfigure(errors="replace")
    _watch_model_options(main)
    # Imports make many objects and little garbage. Searching them for it, as they load and at exit, is wasted time.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    try:
        main(prog_name="adverb-mining")
    finally:
        gc.freeze()


def _watch_model_options(command: click.Command) -> None:
    """Have each command that mines pass its --model option through `_spare_torch`."""
    options = {option.name: option for option in command.params}
    if "recipe" in options and "model" in options:
        options["model"].callback = _spare_torch
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _watch_model_options(subcommand)


def _spare_torch(context: click.Context, option: click.Parameter, model: str | None) -> str | None:
    """Hide torch when the parser is the bundled one. Any other pipeline may need it."""
    if model is None:
        hide_torch_from_spacy()
    return model


if __name__ == "__main__":
    run()

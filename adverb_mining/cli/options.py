"""Options that several commands share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import click

from adverb_mining import defaults

Command = TypeVar("Command", bound=Callable[..., Any])


class ColumnOption(NamedTuple):
    """The flag that names one field's column, and its help."""

    flag: str
    help: str


COLUMN_OPTIONS = {
    "caption": ColumnOption("--caption-column", "The column of captions: a name, a dotted path or a number."),
    "clip_id": ColumnOption("--clip-column", "The column of clip ids."),
    "youtube_id": ColumnOption("--video-column", 'The column of video ids, or "" if there is none.'),
    "start_time": ColumnOption("--start-column", "The column of start times."),
    "end_time": ColumnOption("--end-column", "The column of end times."),
    "split": ColumnOption("--split-column", "The column of train, validation or test."),
}


def as_names(sources: tuple[str, ...]) -> list[str | Path]:
    """Some `sources` in a form that the API cannot take for sentences, which have several words."""
    return [source if len(source.split()) == 1 else Path(source) for source in sources]


def together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """One decorator that adds several options, in this order."""

    def add_options(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add_options


def _column_option(field: str) -> Callable[[Command], Command]:
    option = COLUMN_OPTIONS[field]
    collect = partial(_collect_column, field)
    return click.option(option.flag, metavar="NAME", expose_value=False, callback=collect, help=option.help)


def _collect_column(field: str, context: click.Context, option: click.Parameter, value: str | None) -> None:
    """Gather the column options into the one `columns` dictionary that the functions take."""
    chosen = context.params.setdefault("columns", {})
    if value is not None:
        chosen[field] = value


clusters = click.option("--clusters", metavar="FOLDER", help="Your own tables, in place of the bundled ones.")
recipe = click.option(
    "--recipe", default=defaults.RECIPE, metavar="NAME", help="clean, wide for more ways of saying how, or paper."
)
model = click.option("--model", metavar="NAME_OR_PATH", help="A spaCy pipeline, in place of the bundled parser.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed = click.option("--seed", default=defaults.SEED, help="Decides every random choice.")
device = click.option(
    "--device", default=defaults.DEVICE, metavar="NAME", help="Such as cpu or cuda:1. auto is a GPU if there is one."
)
threads = click.option(
    "--threads", default=defaults.THREADS, metavar="N", help="More are faster only while their cores are idle."
)
workers = click.option(
    "--workers", type=click.IntRange(min=1), metavar="N", help="Processes.  [default: one for each core]"
)
columns = together(*map(_column_option, COLUMN_OPTIONS))
encoding = click.option(
    "--encoding",
    default=defaults.ENCODING,
    show_default="UTF-8",
    metavar="NAME",
    help="The text's encoding, such as cp1252 or utf-16.",
)
reading = together(columns, encoding)
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Work on the Dask cluster of this scheduler.")
speech = click.option(
    "--speech/--no-speech", default=None, help="Whether your captions are transcribed speech.  [default: guessed]"
)
mining = together(recipe, clusters, model, workers, scheduler, reading, speech)
splitting = together(
    click.option("--only-clips", metavar="FOLDER", help="Use only the clips of this clips folder or feature store."),
    click.option("--kinds", default="", metavar="NAMES", help="Split only adverbs of manner, direction or place."),
    click.option("--definitions", metavar="FOLDER", help="Your own split definitions, in place of the bundled ones."),
    seed,
)

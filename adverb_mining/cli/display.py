"""Progress bars and tables. Whatever comes from users' files is shown as plain text."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from adverb_mining.cli.flags import with_flags
from adverb_mining.progress import Progress, silent


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Yield a function that draws a bar for each task, or that draws nothing if there is no terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.completed:,.0f}"),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(task: str, done: int, total: int | None) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task, total=total)
            bars.update(tasks[task], completed=done, total=total)

        yield report


@contextmanager
def showing_notices() -> Iterator[None]:
    """Print what the package logs of its reading, such as which column it took for what."""
    logger = logging.getLogger("adverb_mining")
    handler = _NoticeHandler()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


class _NoticeHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        """Print a warning apart from the results, and any other notice among them unless they are JSON."""
        context = click.get_current_context(silent=True)
        if record.levelno >= logging.WARNING:
            click.echo(plain(record.getMessage()), err=True)
        elif not (context and context.params.get("as_json")):
            say_note(record.getMessage())


def plain(text: object) -> str:
    """A `text` with a space for each character that could steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def say(text: str = "") -> None:
    """Print one line of `text`."""
    click.echo(plain(text))


def say_note(text: str) -> None:
    """Print a note from a function's result, with flags in place of the keywords that it names."""
    say(with_flags(text))


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print `rows` under a `title` and a `header`, with numbers to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    rows = list(rows)
    columns = []
    for place, name in enumerate(header):
        is_numeric = any(isinstance(row[place], int | float) for row in rows)
        columns.append(Column(Text(name), justify="right" if is_numeric else "left", overflow="fold"))
    shown = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        shown.add_row(*(Text(_cell(value)) for value in row))
    say()
    say(title)
    Console(width=None if sys.stdout.isatty() else 200).print(shown)


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else plain(value)

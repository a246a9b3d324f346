"""Progress bars and tables. Whatever comes from users' files is shown as plain text."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from adverb_mining.cli.flags import with_flags
from adverb_mining.progress import Progress, silent


@contextmanager
def progress_bars() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import progress
    from rich.console import Console

    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    count = progress.TextColumn("{task.completed:,.0f}")
    with progress.Progress(
        *columns, count, progress.TimeRemainingColumn(), console=Console(stderr=True), transient=True
    ) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(task: str, done: int, total: int | None) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task, total=total)
            bars.update(tasks[task], completed=done, total=total)

        yield report


def plain(text: object) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in str(text))


def say(text: str = "") -> None:
    click.echo(plain(text))


def say_note(text: str) -> None:
    """Print a note from a function's result, with flags in place of the keywords that it names."""
    say(with_flags(text))


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a table, with numbers to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    rows = list(rows)
    numeric = [any(isinstance(row[place], int | float) for row in rows) for place in range(len(header))]
    columns = (
        Column(Text(name), justify="right" if right else "left", overflow="fold")
        for name, right in zip(header, numeric, strict=True)
    )
    shown = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        shown.add_row(*(Text(_cell(value)) for value in row))
    say()
    say(title)
    Console(width=None if sys.stdout.isatty() else 200).print(shown)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else f"{value:.3f}"
    return f"{value:,}" if isinstance(value, int) else plain("" if value is None else value)

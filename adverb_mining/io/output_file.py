"""Write one result file. It gets its name only when it is whole, and replaces only an earlier result of its kind."""

import glob
import os
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout

from adverb_mining.errors import OutputError
from adverb_mining.io.output_folder import sync
from adverb_mining.io.tables.spreadsheet import write_csv
from adverb_mining.resources import Source
from adverb_mining.schema import LATER_COLUMNS, TABLE_KEY

_HEAD_BYTES = 4096


@dataclass(frozen=True)
class ResultKind:
    """A kind of file that a command writes, and how an earlier one is recognised."""

    suffixes: Sequence[str]
    columns: Sequence[str] = ()
    """The columns of a table."""
    more_columns: bool = False
    """Whether other columns may follow those."""
    mark: str = ""
    """For a page, the text near its start that says who wrote it."""

    def path(self, out: Source, keyword: str = "out") -> Path:
        """Return the path that the option `keyword` gives, if its suffix suits this kind."""
        path = Path(out).expanduser()
        if path.suffix.lower() not in self.suffixes:
            raise OutputError(f"{path}: give `{keyword}` a name that ends in {' or '.join(self.suffixes)}.")
        return path

    def recognises(self, path: Path) -> bool:
        """Whether a file is an earlier result of this kind."""
        with path.open("rb") as file:
            head = file.read(_HEAD_BYTES).decode("utf-8-sig", "replace")
        if self.mark:
            return self.mark in head
        if path.suffix.lower() == ".parquet":
            names = _our_parquet_columns(path)
        else:
            names = head.partition("\n")[0].rstrip("\r").split(",")
        # An earlier release wrote its results without the later columns.
        names = [name for name in names if name not in LATER_COLUMNS]
        expected = [name for name in self.columns if name not in LATER_COLUMNS]
        if self.more_columns:
            names = names[: len(expected)]
        return names == expected

    def staged(
        self, out: Source | None, inputs: Iterable[Path] = (), keyword: str = "out"
    ) -> AbstractContextManager[Path | None]:
        """As `replacing`, for an option that may be left out. It then yields None."""
        if not out:
            return nullcontext()
        return self.replacing(self.path(out, keyword), inputs, keyword)

    @contextmanager
    def replacing(self, path: Path, inputs: Iterable[Path] = (), keyword: str = "out") -> Iterator[Path]:
        """Yield where to write the result. Only an empty file or an earlier result is ever replaced.

        Args:
            path: Where the result goes.
            inputs: The files that the command reads, which it must not replace.
            keyword: The option that gave the path, for messages.
        """
        if path.is_dir():
            raise OutputError(f"{path}: is a folder. Give `{keyword}` the name of a file.")
        if path.exists():
            if any(path.samefile(source) for source in inputs if source.exists()):
                raise OutputError(f"{path}: is also the input. Give another `{keyword}`.")
            if not path.is_file() or (path.stat().st_size and not self.recognises(path)):
                raise OutputError(
                    f"{path}: is not an earlier result of this command. Move it away, or give another `{keyword}`."
                )
        with atomic_file(path) as partial:
            yield partial


def _our_parquet_columns(path: Path) -> list[str]:
    """The columns of a Parquet file that we wrote, and none for any other file."""
    try:
        schema = pq.read_schema(path)
    except (pa.ArrowException, OSError):
        return []
    return schema.names if TABLE_KEY in (schema.metadata or {}) else []


def write_table(table: pa.Table, partial: Path, suffix: str) -> None:
    """Write a table to `partial` as CSV or as Parquet, whichever `suffix` names."""
    if suffix.lower() == ".csv":
        write_csv(table, partial)
    else:
        pq.write_table(table, partial)


def refuse_one_name(first: Source | None, second: Source | None) -> None:
    """Raise an error if two results of one command would go to the same file."""
    if first and second and Path(first).expanduser().resolve() == Path(second).expanduser().resolve():
        raise OutputError(f"{first}: is given for two results. Give each its own file.")


@contextmanager
def atomic_file(path: Path) -> Iterator[Path]:
    """Yield where to write the file that will then become `path`, whatever is there now."""
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    # A partial file whose lock is free was left by a run that was killed.
    for abandoned in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.part"):
        with suppress(Timeout), _claimed(abandoned):
            pass
    with _claimed(path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.part")) as partial:
        yield partial
        sync(partial)
        partial.replace(path)


@contextmanager
def _claimed(partial: Path) -> Iterator[Path]:
    """Hold a partial file's lock, and delete both afterwards."""
    lock = FileLock(partial.with_suffix(".lock"), blocking=False)
    lock.acquire()
    try:
        yield partial
    finally:
        partial.unlink(missing_ok=True)
        lock.release()
        partial.with_suffix(".lock").unlink(missing_ok=True)

"""Find the wanted columns of a table by their usual names, in any case or spacing."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File

SAMPLE_ROWS = 200
"""How many of the first rows are looked at to tell what a column holds."""
KEY = "(key)"
"""The column that holds the keys of a JSON object that maps ids to records."""
_SHOWN_COLUMNS = 12
_SAYS_NOTHING_ALONE = ("id", "name")


class MissingColumns(InputError):
    """The file is not a table of the wanted kind."""


@dataclass(eq=False)
class Column:
    """A column that a table has. In nested records, it is a path of keys to a value."""

    path: tuple[str, ...]
    position: int = 0
    level: tuple[str, ...] = ()
    """The path of the innermost list of records that holds it."""
    sample: list[str] = field(default_factory=list)
    """Some of its cells that are not empty."""
    was_searched: bool = False
    """Whether the whole file has been read for such cells."""

    @property
    def name(self) -> str:
        """The name in the header, or the dotted path."""
        return ".".join(self.path).strip()

    def is_beside(self, other: "Column") -> bool:
        """Whether it is in the other's record, or in one that encloses it."""
        return other.path[: len(self.level)] == self.level

    @cached_property
    def plain_names(self) -> set[str]:
        """What it goes by: `video.id` is "videoid", and `meta.split` is "split" too."""
        names = {plain_name(".".join(self.path[-2:]))}
        last = plain_name(self.path[-1])
        if self.path[:-1] == self.level or last not in _SAYS_NOTHING_ALONE:
            names.add(last)
        return names


@dataclass(frozen=True)
class Columns:
    """The fields that a command wants of a table."""

    usual_names: Mapping[str, Sequence[str]]
    """For each field, the names that it goes by besides its own."""
    required: Sequence[Sequence[str]]
    """Groups of fields. A table must have one of each group. The first group says which records are the rows."""
    chosen: Mapping[str, str] = field(default_factory=dict)
    """The name, dotted path or number that the user gave for a field, or "" for none."""
    choosable: Collection[str] = ()
    """The fields that the command has an option for."""
    listed: str | None = None
    """The field that may hold a list, which gives a row for each entry."""
    all_scores: bool = False
    """Whether every field but those of `usual_names` holds numbers, which are then never turned into text."""
    _counts: dict[tuple[str, ...], int] = field(default_factory=dict, init=False)
    """The files of a folder repeat their header."""

    def count_known(self, names: Sequence[str]) -> int:
        """How many fields a header of these `names` has, or 0 if it lacks one that is required."""
        key = tuple(names)
        if key not in self._counts:
            header = [Column((name,), position) for position, name in enumerate(names)]
            present = {name for name in self.usual_names if self.candidates(name, header)}
            self._counts[key] = 0 if self._first_missing(present) else len(present)
        return self._counts[key]

    def is_known(self, name: str) -> bool:
        """Whether `name` is a usual name of some field, or a part of what the user chose."""
        return plain_name(name) in self._known_names

    def find(self, columns: Sequence[Column], file: File) -> dict[str, Column]:
        """Return the column of each field that a table has, among the `columns` of this `file`."""
        anchor = self.anchor(columns, file)
        beside = [column for column in columns if anchor is None or column.is_beside(anchor)]
        picked = {}
        for name in self.usual_names:
            column = self.pick(name, self.candidates(name, beside), file)
            if column:
                picked[name] = column
        self.require(picked, columns, file)
        return picked

    def anchor(self, columns: Sequence[Column], file: File) -> Column | None:
        """The column of the first required field, among the `columns` of this `file`. Its records are the rows."""
        for name in self.required[0]:
            candidates = self.candidates(name, columns)
            if candidates:
                return self.pick(name, candidates, file)
        return None

    def candidates(self, name: str, columns: Sequence[Column]) -> list[Column]:
        """Those of `columns` that could be the field `name`. Its own name wins over its usual ones."""
        if name in self.chosen:
            return _chosen_columns(self.chosen[name], columns)
        free = self.unchosen(columns)
        return named([name], free) or named(self.usual_names[name], free)

    def unchosen(self, columns: Sequence[Column]) -> Sequence[Column]:
        """Those of `columns` that the user has not given to a field."""
        for choice in self.chosen.values():
            taken = _chosen_columns(choice, columns)
            columns = [column for column in columns if column not in taken]
        return columns

    def pick(self, name: str, candidates: Sequence[Column], file: File) -> Column | None:
        """The one column of the field `name` among the `candidates` of this `file`. An inner record's wins."""
        if not candidates:
            return None
        deepest = max(len(column.level) for column in candidates)
        innermost = [column for column in candidates if len(column.level) == deepest]
        if len(innermost) > 1:
            raise self.ambiguous(name, innermost, file)
        return innermost[0]

    def ambiguous(self, name: str, candidates: Sequence[Column], file: File) -> InputError:
        """The error for a `file` in which several `candidates` could be the field `name`."""
        both = " and ".join(repr(column.name[:80]) for column in candidates[:2])
        fix = f', or choose with `columns["{name}"]`' if name in self.choosable else ""
        return InputError(f"{file}: both {both} could be the {name} column. Rename one{fix}.")

    def require(self, picked: Collection[str], columns: Sequence[Column], file: File) -> None:
        """Raise an error if a field that is required or chosen was not `picked` from the `columns` of this `file`."""
        name = self._first_missing(picked)
        if name:
            raise self.missing(name, columns, file)

    def missing(self, name: str, columns: Sequence[Column], file: File) -> MissingColumns:
        """The error for a `file` whose `columns` lack the field `name`."""
        wanted = self.chosen.get(name) or name
        present = ", ".join(repr(column.name[:60]) for column in columns[:_SHOWN_COLUMNS]) or "none"
        fix = f', or name it with `columns["{name}"]`' if name in self.choosable else ""
        return MissingColumns(f"{file}: no column is named {wanted} (it has {present}). Add or rename one{fix}.")

    def _first_missing(self, present: Collection[str]) -> str | None:
        groups = [[name] for name, choice in self.chosen.items() if choice]
        for group in (*groups, *self.required):
            if not any(name in present for name in group):
                return group[0]
        return None

    @cached_property
    def _known_names(self) -> set[str]:
        names = set(self.usual_names)
        for others in self.usual_names.values():
            names.update(others)
        for choice in self.chosen.values():
            names.update([choice, *choice.split(".")])
        return set(map(plain_name, names)) - {""}


def named(names: Sequence[str], columns: Sequence[Column]) -> list[Column]:
    """Those of `columns` that go by one of these `names`."""
    wanted = _plain_names(tuple(names))
    return [column for column in columns if not wanted.isdisjoint(column.plain_names)]


@lru_cache(maxsize=256)
def _plain_names(names: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(plain_name, names))


def sampled_places(count: int) -> list[int]:
    """Which of `count` rows are looked at: the first ones, and some of the rest, since a column may begin empty."""
    stride = count // SAMPLE_ROWS + 1
    return [*range(min(count, SAMPLE_ROWS)), *range(SAMPLE_ROWS, count, stride)]


def mostly(answers: Iterable[object]) -> bool:
    """Whether there are `answers`, and more than half of them are true."""
    truths = list(map(bool, answers))
    return 2 * sum(truths) > len(truths)


def _chosen_columns(choice: str, columns: Sequence[Column]) -> list[Column]:
    """The columns that a user's choice means: by its exact name, by the end of a path, or by its number from 1."""
    if not choice:
        return []
    exact = [column for column in columns if column.name == choice]
    if exact:
        return exact
    if choice.isdecimal():
        return [column for column in columns if column.position == int(choice) - 1]
    steps = _steps(choice)
    return [column for column in columns if _steps(column.name)[-len(steps) :] == steps]


def _steps(name: str) -> list[str]:
    """The plain keys of a dotted path. Marks for "each entry", such as `*` and `[]`, say nothing."""
    return list(filter(None, map(plain_name, name.split("."))))


@lru_cache(maxsize=1 << 14)
def plain_name(name: str) -> str:
    """A `name` without its case, its spacing and a unit of seconds: "Start Time (s)" is "starttime"."""
    return re.sub(r"[(\[](?:s|sec|secs|seconds)[)\]]|[\W_]", "", name.lower())

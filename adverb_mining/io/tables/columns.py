"""Find the wanted columns of a table by their usual names, in any case or spacing."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from adverb_mining.errors import InputError
from adverb_mining.io.user_file import File


class MissingColumns(InputError):
    """The file is not a table of the wanted kind."""


@dataclass(frozen=True)
class Columns:
    usual_names: Mapping[str, Sequence[str]]
    """For each field, the names that it goes by besides its own."""
    required: Sequence[Sequence[str]]
    """Groups of fields. A table must have one of each group."""
    chosen: Mapping[str, str] = field(default_factory=dict)
    """The column that the user named for a field, or "" for none."""
    options: Mapping[str, str] = field(default_factory=dict)
    """The option that names a field's column, for messages."""
    listed: str | None = None
    """The field that may hold a list, which gives a row for each entry."""

    def fit(self, names: Sequence[str]) -> bool:
        return not self._missing(self._choices(names))

    def find(self, names: Sequence[str], file: File) -> dict[str, int]:
        """Return the position of each field that the table has."""
        choices = self._choices(names)
        if missing := self._missing(choices):
            wanted = self.chosen.get(missing) or missing
            fix = f", or name it with {self.options[missing]}" if missing in self.options else ""
            found = ", ".join(repr(name[:40]) for name in names[:12]) or "none"
            raise MissingColumns(f"{file}: no column is named {wanted} (it has {found}). Add or rename one{fix}.")
        for name, places in choices.items():
            if len(places) > 1:
                fix = f", or choose with {self.options[name]}" if name in self.options else ""
                both = " and ".join(repr(names[place]) for place in places[:2])
                raise InputError(f"{file}: both {both} could be the {name} column. Rename one{fix}.")
        return {name: places[0] for name, places in choices.items() if places}

    def _choices(self, names: Sequence[str]) -> dict[str, list[int]]:
        taken = {_plain(name) for name in self.chosen.values() if name}
        plain = [_plain(name) for name in names]

        def places(wanted: Sequence[str]) -> list[int]:
            free = {_plain(name) for name in wanted} - taken
            return [place for place, name in enumerate(plain) if name in free]

        choices = {name: places([name]) or places(others) for name, others in self.usual_names.items()}
        for name, column in self.chosen.items():
            exact = [place for place, other in enumerate(names) if column and other.strip() == column]
            choices[name] = exact or [place for place, other in enumerate(plain) if column and other == _plain(column)]
        return choices

    def _missing(self, choices: Mapping[str, list[int]]) -> str | None:
        groups = [*([name] for name, column in self.chosen.items() if column), *self.required]
        return next((group[0] for group in groups if not any(choices[name] for name in group)), None)


def _plain(name: str) -> str:
    """Make one name of "Start Time (s)" and "start_time"."""
    return re.sub(r"[(\[](?:s|sec|secs|seconds)[)\]]|[\W_]", "", name.lower())

"""How a result shows itself: in a few lines at a prompt, and as tables in a notebook."""

import dataclasses
import html
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pyarrow as pa

if TYPE_CHECKING:
    import pandas as pd

Records: TypeAlias = pa.Table | Sequence[Any]
"""An Arrow table, or a list of dataclasses, named tuples or dictionaries."""

_LINE_WIDTH = 100
_FACT_WIDTH = 80
_LIST_WIDTH = 56
_CELL_WIDTH = 300
_SHOWN_ITEMS = 5
_SHOWN_ROWS = 40
_SHOWN_COLUMNS = 20
_SHOWN_TABLES = 8
_SHOWN_NOTES = 8
# Without these classes, Jupyter typesets the text between two dollar signs as a formula.
_NO_FORMULAS = "tex2jax_ignore mathjax_ignore"


class Result:
    """The base of what the API returns. What it shows is bounded, whatever the size of the data.

    A dataclass needs nothing more. To show something other than its fields, override `_facts` or `_tables`.
    """

    def __init_subclass__(cls) -> None:
        # A dataclass replaces a repr that it inherits, but keeps one of its own.
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]

    def _facts(self) -> dict[str, Any]:
        """The values that sum the result up, by name. By default, its fields."""
        fields = dataclasses.fields(self)  # type: ignore[arg-type]
        return {field.name: getattr(self, field.name) for field in fields if field.repr}

    def _tables(self) -> dict[str, Records]:
        """The tables that a notebook shows, by title. Each replaces the fact of its name. By default, such facts."""
        return {name: value for name, value in self._facts().items() if _is_table(value)}

    def _given_facts(self) -> dict[str, Any]:
        return {name: value for name, value in self._facts().items() if not _is_empty(value)}

    def __repr__(self) -> str:
        lines = [f"{type(self).__name__}("]
        for name, value in self._given_facts().items():
            fact = f"{name}={_shortened(_brief(value), _FACT_WIDTH)}, "
            if len(lines[-1]) + len(fact) > _LINE_WIDTH:
                lines.append("    ")
            lines[-1] += fact
        return "\n".join(line.rstrip() for line in lines).removesuffix(",") + ")"

    def _repr_html_(self) -> str:
        facts = self._given_facts()
        notes = facts.pop("notes", [])
        tables = {title: records for title, records in self._tables().items() if len(records)}
        lines = []
        for name, value in facts.items():
            if name not in tables:
                lines.append(f"<tr>{_cell('th', name)}{_cell('td', value)}</tr>")
        blocks = [f"<p><b>{type(self).__name__}</b></p>", f"<table>{''.join(lines)}</table>"]
        for title, records in islice(tables.items(), _SHOWN_TABLES):
            blocks.append(_html_table(title, records))
        if len(tables) > _SHOWN_TABLES:
            blocks.append(f"<p>{len(tables) - _SHOWN_TABLES:,} more tables are not shown.</p>")
        for note in notes[:_SHOWN_NOTES]:
            blocks.append(f"<p>{_escaped(note)}</p>")
        if len(notes) > _SHOWN_NOTES:
            blocks.append(f"<p>{len(notes) - _SHOWN_NOTES:,} more notes are not shown.</p>")
        return f'<div class="{_NO_FORMULAS}">{"".join(blocks)}</div>'


class FolderResult(Result):
    """A result that can be given in place of its folder's path, so that one step's result is the next one's input."""

    folder: Path

    def __fspath__(self) -> str:
        return str(self.folder)


def data_frame(records: Records, columns: tuple[str, ...] | None = None) -> "pd.DataFrame":
    """Return some `records` as a new DataFrame. A list that may be empty needs its `columns`."""
    import pandas as pd

    if isinstance(records, pa.Table):
        return records.to_pandas()
    return pd.DataFrame(_as_dicts(records), columns=columns)


def named(column: str, records: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return `records` that are held by name as a list, with each name in a first `column`."""
    return [{column: name} | _as_dict(record) for name, record in records.items()]


def _as_dicts(records: Records) -> list[dict[str, Any]]:
    if isinstance(records, pa.Table):
        return records.to_pylist()
    return [_as_dict(record) for record in records]


def _as_dict(record: Any) -> dict[str, Any]:
    if dataclasses.is_dataclass(record):
        return vars(record)
    if isinstance(record, tuple):
        return record._asdict()  # type: ignore[attr-defined]
    return record


def _is_record(value: object) -> bool:
    return dataclasses.is_dataclass(value) or isinstance(value, dict) or hasattr(value, "_asdict")


def _is_table(value: object) -> bool:
    if isinstance(value, list) and value:
        return _is_record(value[0])
    return isinstance(value, pa.Table)


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, list | dict) and not value)


def _brief(value: Any) -> str:
    """A value on one line, with at most a few of its items."""
    if _is_table(value):
        return f"<{len(value):,} rows>" if len(value) != 1 else "<1 row>"
    if isinstance(value, np.generic):
        return _brief(value.item())
    if isinstance(value, float):
        return f"{value:.1e}" if 0 < abs(value) < 0.001 else f"{value:.3f}"
    if isinstance(value, str | Path):
        return repr(_shortened(str(value), _CELL_WIDTH))
    if isinstance(value, Mapping):
        first = list(islice(value.items(), _SHOWN_ITEMS))
        if any(_is_record(item) for _, item in first):
            return _brief(value.keys())
        return "{" + _listed([f"{_brief(key)}: {_brief(item)}" for key, item in first], len(value)) + "}"
    if isinstance(value, Collection) and not isinstance(value, Result):
        return "[" + _listed([_brief(item) for item in islice(value, _SHOWN_ITEMS)], len(value)) + "]"
    return " ".join(repr(value).split())


def _listed(first: list[str], count: int) -> str:
    """As many of the first items as fit, and the count of all if that leaves any out."""
    shown = first[:1]
    for item in first[1:]:
        if len(", ".join([*shown, item])) > _LIST_WIDTH:
            break
        shown.append(item)
    if count > len(shown):
        shown.append(f"... {count:,} in all")
    return ", ".join(shown)


def _shortened(text: str, width: int) -> str:
    """A text without its middle, as the end of a path or a list says as much as its start."""
    if len(text) <= width:
        return text
    kept = (width - len("...")) // 2
    return f"{text[:kept]}...{text[-kept:]}"


def _html_table(title: str, records: Records) -> str:
    shown = _as_dicts(records[:_SHOWN_ROWS])
    columns = list(shown[0])[:_SHOWN_COLUMNS]
    if len(records) > len(shown):
        title += f": the first {len(shown)} of {len(records):,} rows"
    if len(shown[0]) > len(columns):
        title += f" ({len(columns)} of {len(shown[0]):,} columns)"
    alignments = {}
    for column in columns:
        is_numeric = any(isinstance(record.get(column), int | float) for record in shown)
        alignments[column] = "right" if is_numeric else "left"
    header = "".join(_cell("th", column, alignments[column]) for column in columns)
    lines = []
    for record in shown:
        cells = "".join(_cell("td", record.get(column), alignments[column]) for column in columns)
        lines.append(f"<tr>{cells}</tr>")
    heading = f"<p><i>{_escaped(title)}</i></p>"
    return f"{heading}<table><thead><tr>{header}</tr></thead><tbody>{''.join(lines)}</tbody></table>"


def _cell(tag: str, value: Any, alignment: str = "left") -> str:
    return f'<{tag} style="text-align: {alignment}">{_escaped(value)}</{tag}>'


def _escaped(value: Any) -> str:
    if value is None:
        text = ""
    elif isinstance(value, str | Path):
        text = str(value)
    elif type(value) is int:
        text = f"{value:,}"
    else:
        text = _brief(value)
    return html.escape(_shortened(text, _CELL_WIDTH))

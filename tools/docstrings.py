"""Read what a function or a class documents, and what it has to document."""

import inspect
import re
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

_HEADING = re.compile(r"^(Args|Attributes|Returns|Yields|Raises):\n", re.MULTILINE)
_ENTRY = re.compile(r"^(\*{0,2}\w+):", re.MULTILINE)


@dataclass(frozen=True)
class Docstring:
    """A docstring in Google's style: its opening text, and the text under each heading."""

    text: str
    sections: dict[str, str]

    @classmethod
    def of(cls, documented: object) -> "Docstring":
        """Parse the docstring of the function, class or property `documented`."""
        text, *rest = _HEADING.split(inspect.cleandoc(documented.__doc__ or ""))
        sections = {}
        for heading, body in zip(rest[::2], rest[1::2], strict=True):
            # A section ends where its indentation does.
            indented, *closing = re.split(r"^(?=\S)", body, maxsplit=1, flags=re.MULTILINE)
            sections[heading] = textwrap.dedent(indented).strip()
            text += "".join(closing)
        return cls(text.strip(), sections)

    def entries(self, heading: str) -> dict[str, str]:
        """Each name that is listed under `heading`, with its description on one line."""
        _, *rest = _ENTRY.split(self.sections.get(heading, ""))
        return dict(zip(rest[::2], map(one_line, rest[1::2]), strict=True))


def public_members(exported_class: type) -> dict[str, Any]:
    """The public methods and properties of `exported_class`, without those that it inherits from a library."""
    members: dict[str, Any] = {}
    for base in reversed(exported_class.__mro__):
        if not base.__module__.startswith("adverb_mining."):
            continue
        for name, member in vars(base).items():
            if name.startswith("_"):
                continue
            if isinstance(member, classmethod | staticmethod):
                members[name] = member.__func__
            elif inspect.isfunction(member) or isinstance(member, property | cached_property):
                members[name] = member
    return members


def arguments_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """The parameters that a caller of `function` gives."""
    parameters = inspect.signature(function).parameters.values()
    return [parameter for parameter in parameters if parameter.name not in ("self", "cls")]


def one_line(text: str) -> str:
    """Join the wrapped lines of `text`."""
    return " ".join(text.split())

"""Who publishes an export, where, when and under which licence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from typing import Self

from adverb_mining.dataset.export.licences import Licence, is_link, named_licence
from adverb_mining.errors import InputError

_UNDECODED_BYTE = re.compile("[\\ud800-\\udfff]")


@dataclass(frozen=True)
class Publication:
    """What a user says of an export's publication. What they leave unsaid is None or empty."""

    url: str | None = None
    creators: tuple[str, ...] = ()
    day: date | None = None
    licence: Licence | None = None

    @classmethod
    def of(
        cls, url: str | None, creator: str | Sequence[str] | None, published: str | date | None, licence: str | None
    ) -> Self:
        """Check the options of `export`, and hold them."""
        return cls(
            url=None if url is None else _address(str(url)),
            creators=() if creator is None else _names(creator),
            day=None if published is None else _day(str(published)),
            licence=None if licence is None else named_licence(str(licence)),
        )


def _address(url: str) -> str:
    if not is_link(url):
        raise InputError(f"`url` is {url!r}. Give the address of the dataset's page, from its https:// on.")
    return url


def _names(creator: str | Sequence[str]) -> tuple[str, ...]:
    if isinstance(creator, list | tuple):
        return tuple(map(_name, creator))
    return (_name(creator),)


def _name(name: object) -> str:
    if not isinstance(name, str) or not re.search(r"\w", name) or _UNDECODED_BYTE.search(name):
        raise InputError(f"`creator` is {name!r}. Give the name of a person, or of an organisation in braces.")
    return " ".join(name.split())


def _day(text: str) -> date:
    try:
        return datetime.fromisoformat(text).date()
    except ValueError:
        raise InputError(f"`date_published` is {text!r}. Give a day as year-month-day, such as 2025-03-31.") from None

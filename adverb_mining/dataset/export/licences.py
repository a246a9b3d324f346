"""An export's licence, as Croissant and a dataset card each name it."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from packaging.licenses import InvalidLicenseExpression, canonicalize_license_expression

from adverb_mining.errors import InputError

_LINK = re.compile(r"https?://[^\s<>\"/?#][^\s<>\"]*")

# The Hub takes only the ids of its own list. Most are SPDX's in lower case.
_HUB_IDS = {
    "afl-3.0", "agpl-3.0", "apache-2.0", "artistic-2.0", "bsd-2-clause", "bsd-3-clause", "bsd-3-clause-clear",
    "bsl-1.0", "cc-by-2.0", "cc-by-2.5", "cc-by-3.0", "cc-by-4.0", "cc-by-nc-2.0", "cc-by-nc-3.0", "cc-by-nc-4.0",
    "cc-by-nc-nd-3.0", "cc-by-nc-nd-4.0", "cc-by-nc-sa-2.0", "cc-by-nc-sa-3.0", "cc-by-nc-sa-4.0", "cc-by-nd-4.0",
    "cc-by-sa-3.0", "cc-by-sa-4.0", "cc0-1.0", "cdla-permissive-1.0", "cdla-permissive-2.0", "cdla-sharing-1.0",
    "ecl-2.0", "epl-1.0", "epl-2.0", "etalab-2.0", "eupl-1.1", "gpl-2.0", "gpl-3.0", "isc", "lgpl-2.1", "lgpl-3.0",
    "lppl-1.3c", "mit", "mpl-2.0", "ms-pl", "ncsa", "ofl-1.1", "osl-3.0", "postgresql", "unlicense", "wtfpl", "zlib",
}  # fmt: skip
_SPDX_IDS_OF_THE_REST = {
    "c-uda": "C-UDA-1.0",
    "lgpl-lr": "LGPLLR",
    "odbl": "ODbL-1.0",
    "odc-by": "ODC-By-1.0",
    "pddl": "PDDL-1.0",
}
_HUB_ID_OF = {hub_id: hub_id for hub_id in _HUB_IDS}
_HUB_ID_OF |= {spdx_id.lower(): hub_id for hub_id, spdx_id in _SPDX_IDS_OF_THE_REST.items()}


class Licence(NamedTuple):
    """A licence, by a short name in lower case and by its address."""

    name: str
    address: str

    def card_fields(self) -> dict[str, str]:
        """The licence as a card's front matter gives it."""
        if self.name in _HUB_ID_OF:
            return {"license": _HUB_ID_OF[self.name]}
        return {"license": "other", "license_name": self.name, "license_link": self.address}


NO_LICENCE = Licence("copyright-not-evaluated", "https://rightsstatements.org/vocab/CNE/1.0/")
"""A standard statement that grants nothing, for Croissant wants an address even where there is no licence."""


def is_link(text: str) -> bool:
    """Whether the `text` is an address that can stand as it is in a card's link."""
    return text.isprintable() and bool(_LINK.fullmatch(text))


def named_licence(text: str) -> Licence:
    """Return the licence that a user's `text` names: by its address, its SPDX id or its Hugging Face id."""
    text = text.strip()
    if is_link(text):
        return Licence("see-link", text)
    if text.lower() in ("other", "unknown"):
        return NO_LICENCE
    licence = _listed_licence(text)
    if licence is None:
        raise InputError(
            f"`license` is {text!r}, which is not the id of one licence. Give an SPDX or Hugging Face id with its "
            "version, such as cc-by-4.0, or the https:// address of the licence's text."
        )
    return licence


def shared_licence(terms: Iterable[str | None]) -> Licence:
    """Return the licence that all these corpora's `terms` name. None stands for terms that are not known."""
    licences = {_listed_licence(text or "") for text in terms}
    if len(licences) != 1:
        return NO_LICENCE
    return licences.pop() or NO_LICENCE


def _listed_licence(text: str) -> Licence | None:
    """The licence of that id in SPDX's list, if there is one."""
    name = "-".join(text.lower().split())
    # packaging reads whole expressions, but brackets, a plus and a reference of one's own have no address.
    if not re.fullmatch(r"[a-z0-9.-]+", name) or name.startswith("licenseref-"):
        return None
    try:
        spdx_id = canonicalize_license_expression(_SPDX_IDS_OF_THE_REST.get(name, name))
    except InvalidLicenseExpression:
        return None
    return Licence(spdx_id.lower(), f"https://spdx.org/licenses/{spdx_id}.html")

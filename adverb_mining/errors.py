"""The errors that a user can fix. Each message is one line that names the cause and the fix.

A message names an option by its Python keyword, in backticks: `out`, `replace=True`, `method="majority"` or
`columns["caption"]`. The command line shows each as its flag.
"""

from collections.abc import Sequence


class AdverbMiningError(Exception):
    """Base of every error that this package raises on purpose."""


class InputError(AdverbMiningError):
    """A file, a folder or an option cannot be used as it is."""


class DownloadError(AdverbMiningError):
    """No mirror gave a file with the right checksum."""


class OutputError(AdverbMiningError):
    """The result cannot be written without harming something else."""


def first_few(names: Sequence[str], most: int = 10) -> str:
    """Return some `names` for a message, with only the number of those past the first `most`."""
    shown = ", ".join(names[:most])
    if len(names) <= most:
        return shown
    return f"{shown} and {len(names) - most:,} more"

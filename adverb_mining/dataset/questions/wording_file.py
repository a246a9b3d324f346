"""Read and check a file of wording. clusters/wording.toml describes the format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from adverb_mining import resources

EVERY_ADVERB = ""


@dataclass
class Phrases:
    """What a file says of every adverb, of one kind, or of one pair."""

    templates: dict[str, str] = field(default_factory=dict)
    actions: dict[str, str] = field(default_factory=dict)
    adverbs: dict[str, str] = field(default_factory=dict)
    options: dict[tuple[str, str], str] = field(default_factory=dict)


def pair_name(adverb: str, antonym: str) -> str:
    """The name of a pair's section, which is the same from either side."""
    return "/".join(sorted([adverb, antonym]))


def read_wording_file(path: Path) -> dict[str, Phrases]:
    """Return the sections of the file at `path`, by name."""
    table = resources.read_toml(path)
    sections = {EVERY_ADVERB: _phrases(table)}
    for name, value in table.items():
        if isinstance(value, dict) and name not in ("actions", "adverbs"):
            sections[name] = _phrases(value)
    return sections


def _phrases(table: dict[str, Any]) -> Phrases:
    templates = {name: text for name, text in table.items() if isinstance(text, str)}
    return Phrases(templates, table.get("actions", {}), table.get("adverbs", {}))

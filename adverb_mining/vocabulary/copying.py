"""Copy the bundled tables, for a person to edit."""

from pathlib import Path

from adverb_mining import resources
from adverb_mining.errors import OutputError
from adverb_mining.io.output_file import atomic_file


def copy_tables(folder: Path) -> list[Path]:
    """Write the bundled tables to `folder` and return their paths. If one would replace an edit, none is written."""
    contents = {}
    for bundled in sorted(resources.CLUSTERS.rglob("*.toml")):
        contents[folder / bundled.relative_to(resources.CLUSTERS)] = bundled.read_bytes()
    for path, content in contents.items():
        unchanged = path.is_file() and path.read_bytes() == content
        if path.exists() and not unchanged:
            raise OutputError(f"{path}: differs from the bundled table, and would be lost. Give another `out`.")
    for path, content in contents.items():
        with atomic_file(path) as staged:
            staged.write_bytes(content)
    return list(contents)

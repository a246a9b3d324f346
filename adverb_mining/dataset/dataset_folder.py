"""Write a dataset folder: annotations, splits, the report page and the manifest."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from adverb_mining.corpora.known import in_order
from adverb_mining.dataset.annotation_files import read_annotations, write_annotations
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.report.report_page import REPORT, write_report
from adverb_mining.dataset.splits.definitions import Definition
from adverb_mining.dataset.splits.plan import make_splits
from adverb_mining.dataset.splits.promises import Verdict
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import write_split
from adverb_mining.errors import InputError, OutputError
from adverb_mining.io.output_folder import Update, updating
from adverb_mining.progress import Progress
from adverb_mining.provenance import Provenance

KIND = "dataset"
PUBLISHED = "published"
"""The manifest of the authors' release has this key."""


@dataclass(frozen=True)
class Dataset:
    """What one run wrote. The folder may also hold other corpora from earlier runs."""

    folder: Path
    corpora: dict[str, dict[str, Any]]
    """For each corpus its line of Table 1, under "summary", and how it was made."""
    splits: dict[str, dict[str, Any]]
    skipped_splits: dict[str, str]
    """The reason for each split that could not be made."""
    manifest: dict[str, Any]

    @property
    def report(self) -> Path:
        return self.folder / REPORT


def annotations_name(corpus: str) -> str:
    return f"annotations/{corpus}.parquet"


def write_dataset(
    folder: Path,
    corpora: list[Annotations],
    definitions: list[Definition],
    seed: int,
    progress: Progress,
    in_place: Collection[str] = (),
) -> Dataset:
    """Replace these corpora and the splits that involve them. Those `in_place` were read from the folder itself."""
    fresh = {one.corpus: one for one in corpora}
    with updating(folder, KIND) as update:
        if PUBLISHED in update.earlier:  # our splits would take its names, and pass for the authors'
            raise OutputError(f"{folder}: holds the published release, which is kept as it is. Give another --out.")
        manifest, kept_files = _without(update.earlier, fresh)
        others = _read_others(update, manifest)
        stored = others | fresh
        for name, one in fresh.items():
            if name in in_place:  # the splits may use only some of its rows, but the file is what is described
                kept_files.add(annotations_name(name))
                (stored[name],) = read_annotations([folder / annotations_name(name)])
            else:
                write_annotations(one, update.stage(annotations_name(name)))
            manifest["corpora"][name] = one.provenance.updated(summary=stored[name].summary()).as_dict()
        everything = dict(sorted((others | fresh).items(), key=lambda item: in_order(item[0])))
        splits, skipped = {}, {}
        for outcome in make_splits(everything, fresh, definitions, seed):
            if outcome.name in manifest["splits"] or outcome.name in skipped:
                raise InputError(f"Two splits would be named {outcome.name}. Rename a corpus or a definition.")
            if outcome.split:
                entry = stage_split(update, outcome.split, outcome.verdicts, seed)
                splits[outcome.name] = manifest["splits"][outcome.name] = entry
            else:
                skipped[outcome.name] = outcome.skipped
                manifest["skipped_splits"][outcome.name] = {
                    "corpora": outcome.corpora,
                    "reason": outcome.skipped,
                }
            progress("Splitting", len(splits) + len(skipped), None)
        made_with = {key: corpora[0].provenance.as_dict().get(key) for key in ("recipe", "parser")}
        manifest = publish(update, made_with | {"seed": seed} | manifest, stored, kept_files)
    return Dataset(folder, {name: manifest["corpora"][name] for name in fresh}, splits, skipped, manifest)


def stage_split(update: Update, split: Split, verdicts: list[Verdict], seed: int | None) -> dict[str, Any]:
    """Write a split, and return its entry in the manifest."""
    write_split(split, seed, update.stage)
    entry = split.record().as_dict() | {"seed": seed, "promises_kept": [one.promise for one in verdicts if one.kept]}
    broken = [asdict(one) for one in verdicts if not one.kept]
    return entry | ({"promises_broken": broken} if broken else {})


def publish(
    update: Update, manifest: dict[str, Any], corpora: Mapping[str, Annotations], keep: Collection[str] = ()
) -> dict[str, Any]:
    """Swap the staged files in, together with a report on all that the folder will then hold."""
    write_report(manifest, corpora, update.stage(REPORT))
    return update.publish(manifest, keep)


def _without(earlier: dict[str, Any], fresh: Collection[str]) -> tuple[dict[str, Any], set[str]]:
    """Return what stays of the earlier manifest, and the files that belong to it."""
    manifest = {"corpora": {name: entry for name, entry in earlier.get("corpora", {}).items() if name not in fresh}}
    for section in ("splits", "skipped_splits"):
        entries = earlier.get(section, {}).items()
        manifest[section] = {name: entry for name, entry in entries if not set(entry["corpora"]) & set(fresh)}
    starts = (
        *map(annotations_name, manifest["corpora"]),
        *(f"splits/{name}/" for name in manifest["splits"]),
    )
    return manifest, {name for name in earlier.get("files", ()) if name.startswith(starts)}


def _read_others(update: Update, manifest: dict[str, Any]) -> dict[str, Annotations]:
    others = {}
    for name, record in manifest["corpora"].items():
        if update.is_as_written(annotations_name(name)):
            (others[name],) = read_annotations([update.folder / annotations_name(name)])
            others[name].provenance = Provenance(**record)
    return others

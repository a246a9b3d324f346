"""The layout that `datasets.load_dataset` opens: Parquet files, a card and Croissant metadata."""

from collections.abc import Callable, Iterable
from pathlib import Path

from adverb_mining.dataset.annotation_files import (
    annotations_name,
    read_annotations,
    read_set_aside,
    vocabulary_as_metadata,
)
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.export.card import dataset_card
from adverb_mining.dataset.export.credits import corpus_credits
from adverb_mining.dataset.export.croissant import croissant_metadata
from adverb_mining.dataset.export.data_files import ConfigPart, class_names, write_part
from adverb_mining.dataset.export.licences import shared_licence
from adverb_mining.dataset.export.publication import Publication
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.splits.split import Split
from adverb_mining.dataset.splits.split_folder import record_as_metadata
from adverb_mining.errors import InputError
from adverb_mining.io.output_folder import write_json


def write_huggingface(
    source: Path,
    annotated: list[str],
    manifest: DatasetManifest,
    splits: Iterable[Split],
    publication: Publication,
    stage: Callable[[str], Path],
) -> None:
    """Write a configuration for each split, for each corpus's annotations, and for the rows that it has set aside.

    Args:
        source: The folder that is exported.
        annotated: The corpora whose annotations it holds.
        manifest: Its manifest.
        splits: Its splits.
        publication: What the user said of the export's publication.
        stage: Gives the place to write the file of each name.
    """
    corpora = read_annotations([source / annotations_name(name) for name in annotated])
    parts = []
    antonyms: dict[str, str] = {}
    for split in splits:
        antonyms |= split.antonyms
        for part, rows in split.parts.items():
            parts.append(ConfigPart(split.name, part, rows, record_as_metadata(split)))
    for corpus in corpora:
        parts.append(_annotations_part(f"{corpus.corpus}-annotations", corpus))
        antonyms |= corpus.antonyms
        set_aside = read_set_aside(source, corpus.corpus)
        if set_aside:
            parts.append(_annotations_part(f"{corpus.corpus}-set-aside", set_aside))
    parts = [part for part in parts if part.rows.num_rows]  # a file with no rows does not load
    if not parts or (corpora and not any(corpus.rows.num_rows for corpus in corpora)):
        raise InputError(f"{source}: has no annotations. Build it from more captions, or with a lower `min_rows`.")

    classes = class_names(parts)
    files = [write_part(part, classes, stage) for part in parts]
    credits = corpus_credits(manifest, [part.rows for part in parts])
    licence = publication.licence or shared_licence(credit.terms for credit in credits)
    lines = [credit.line for credit in credits]
    stage("README.md").write_text(dataset_card(manifest, files, antonyms, lines, licence), encoding="utf-8")
    write_json(stage("croissant.json"), croissant_metadata(files, classes, lines, licence, publication))


def _annotations_part(config: str, annotations: Annotations) -> ConfigPart:
    return ConfigPart(config, "annotations", annotations.rows, vocabulary_as_metadata(annotations))

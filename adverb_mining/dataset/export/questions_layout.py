"""The layout for testing a video-language model: each split's test and validation rows as questions, in JSON Lines."""

import logging
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.dataset.annotations import counted
from adverb_mining.dataset.codes import encode
from adverb_mining.dataset.export.credits import ID_COLUMNS, corpus_credits
from adverb_mining.dataset.export.lmms_eval_files import write_tasks
from adverb_mining.dataset.export.questions_readme import AskedPart, questions_readme
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.questions.asking import ask
from adverb_mining.dataset.questions.wording import BUNDLED, QuestionWording
from adverb_mining.dataset.scoring.labels import ACTION, ADVERB
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.io.file_stems import clip_file_name
from adverb_mining.io.output_folder import Update
from adverb_mining.schema import TEST, VALIDATION

_LINES_AT_ONCE = 50_000
_log = logging.getLogger(__name__)


def write_questions(
    source: Path,
    manifest: DatasetManifest,
    splits: Iterable[Split],
    wording: QuestionWording,
    update: Update,
) -> None:
    """Write each split's questions and its tasks for lmms-eval, with the wording and a README.

    Args:
        source: The folder that is exported.
        manifest: Its manifest.
        splits: Its splits.
        wording: The English for their actions and adverbs.
        update: The export's folder.
    """
    parts: list[AskedPart] = []
    actions: set[str] = set()
    adverbs: set[str] = set()
    tables: list[pa.Table] = []
    for split in splits:
        tables += [rows.select(ID_COLUMNS) for rows in split.parts.values()]
        parts += _write_split(split, wording, update.stage)
        adverbs.update(split.antonyms)
        for part in (TEST, VALIDATION):
            actions.update(pc.unique(split.parts[part][ACTION]).to_pylist())
    _report_left_out(parts, source)
    wording.warn_of_names(actions, adverbs)

    _copy_wording(wording.path, update)
    readme = questions_readme(manifest, parts, corpus_credits(manifest, tables))
    update.stage("README.md").write_text(readme, encoding="utf-8")


def _write_split(split: Split, wording: QuestionWording, stage: Callable[[str], Path]) -> list[AskedPart]:
    parts = []
    for part in (TEST, VALIDATION):
        rows = split.parts[part]
        if not len(rows):
            continue
        questions = ask(rows, split, wording)
        if len(questions):  # a file with no lines does not load
            _write_lines(_exported(questions), stage(f"{split.name}/{part}.jsonl"))
        is_left_out = np.bincount(questions["row"], minlength=len(rows)) == 0
        parts.append(AskedPart(split.name, part, len(questions), counted(rows[ADVERB].filter(is_left_out))))
    asked = [part.part for part in parts if part.questions]
    if asked:
        write_tasks(split.name, asked, stage)
    return parts


def _exported(questions: pa.Table) -> pa.Table:
    """The questions with the name of each one's clip, and without their rows' positions, which follow the labels."""
    clip, clip_ids = encode(questions["clip_id"])
    names = pa.array(_file_names(clip_ids.to_pylist()), pa.string())
    place = questions.column_names.index("end_time") + 1
    return questions.add_column(place, "clip_file", names.take(clip)).drop_columns("row")


def _file_names(clip_ids: list[str]) -> Iterator[str]:
    """The name that each clip gets when they are fetched in this order into an empty folder."""
    taken = set()
    for clip_id in clip_ids:
        name = clip_file_name(clip_id)
        yield clip_file_name(clip_id, marked=True) if name.lower() in taken else name
        taken.add(name.lower())


def _write_lines(questions: pa.Table, path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for batch in questions.to_batches(_LINES_AT_ONCE):
            batch.to_pandas().to_json(file, orient="records", lines=True)


def _report_left_out(parts: list[AskedPart], source: Path) -> None:
    left_out: Counter[str] = sum((part.left_out for part in parts), Counter())
    adverbs = ", ".join(sorted(left_out))
    if not any(part.questions for part in parts):
        raise InputError(
            f"{source}: has no test or validation row whose adverb has an antonym, and so no questions. "
            "A split's folder may give its pairs in an antonyms.csv, with the columns adverb and antonym."
        )
    if left_out:
        _log.warning("Rows left out, as their adverb has no antonym: %s, of %s.", f"{left_out.total():,}", adverbs)


def _copy_wording(path: Path, update: Update) -> None:
    """A copy that the user has edited in place stays theirs, so that no later export replaces it."""
    copy = update.folder / BUNDLED.name
    is_edited_copy = copy.is_file() and copy.samefile(path) and not update.is_as_written(copy.name)
    if not is_edited_copy:
        shutil.copyfile(path, update.stage(copy.name))

"""One split's questions as a task of EvolvingLMMs-Lab/lmms-eval.

An export copies this file, with replies.py and file_stems.py, into a folder beside the split's questions. It finds
them from its own place, so the export can be moved. All three import only the standard library.
"""

from __future__ import annotations

import glob
import importlib.util
import json
import logging
import os
from collections import defaultdict
from datetime import datetime
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from types import ModuleType
from typing import Any

CLIPS_VARIABLE = "ADVERB_MINING_CLIPS"

_HERE = Path(__file__).resolve().parent
_log = logging.getLogger(__name__)

# `datasets` takes a file's name for a pattern.
test_file = glob.escape(str(_HERE.parent / "test.jsonl"))
validation_file = glob.escape(str(_HERE.parent / "validation.jsonl"))


def process_docs(dataset: Any) -> Any:
    """Return the questions of a `dataset` whose clips are there. Some videos are always gone from their site."""
    present = [place for place, doc in enumerate(dataset) if _find_clip(doc)]
    if not present:
        raise FileNotFoundError(
            f"{_clips_folder()}: holds none of the clips, such as {dataset[0]['clip_file']}. "
            f"Set {CLIPS_VARIABLE} to the folder that 'adverb-mining download clips' wrote."
        )
    if len(present) < len(dataset):
        _log.warning(
            "%s of %s questions are not asked, as %s lacks their clips.",
            len(dataset) - len(present),
            len(dataset),
            _clips_folder(),
        )
    return dataset.select(present)


def doc_to_visual(doc: dict[str, Any]) -> list[str]:
    """Return the path of the clip that a `doc` asks about."""
    return [str(_find_clip(doc))]


def doc_to_text(doc: dict[str, Any], lmms_eval_specific_kwargs: dict[str, str]) -> str:
    """Return the prompt for a `doc`, between the pre_prompt and the post_prompt of `lmms_eval_specific_kwargs`."""
    first, second = doc["options"]
    before = lmms_eval_specific_kwargs.get("pre_prompt", "")
    after = lmms_eval_specific_kwargs.get("post_prompt", "")
    return f"{before}{doc['question']}\nA. {first}\nB. {second}{after}"


def process_results(doc: dict[str, Any], results: list[str]) -> dict[str, Any]:
    """Return what each metric needs to know of the reply to a `doc`, which is the first of the `results`."""
    replies = _sibling("replies")
    choice = replies.read_reply(results[0], tuple(doc["options"]))
    is_right = None if choice is None else replies.LETTERS[choice] == doc["answer"]
    return {
        "accuracy": {"id": doc["id"], "reply": results[0], "is_right": is_right},
        "unreadable": float(choice is None),
    }


def _accuracy(part: str, results: list[dict[str, Any]], args: Any = None) -> float:
    """Write the answers, and return the share of the rows that are right in both orders. A tie counts as half."""
    output = Path(getattr(args, "output_path", None) or ".")
    _write_answers(results, output / _HERE.parent.name / part / "answers.jsonl")
    outcomes = defaultdict(list)
    for result in results:
        row, _, _ = result["id"].rpartition("-")
        outcomes[row].append(result["is_right"])
    return fmean(map(_credit, outcomes.values()))


test_accuracy = partial(_accuracy, "test")
validation_accuracy = partial(_accuracy, "validation")


def _credit(outcomes: list[bool | None]) -> float:
    if outcomes == [True, True]:
        return 1
    if outcomes == [False, False]:
        return 0
    return 0.5


def _write_answers(results: list[dict[str, Any]], path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists():  # it may be another model's, and have taken hours
        written = datetime.fromtimestamp(path.stat().st_mtime)
        path.rename(path.with_name(f"answers-{written:%Y%m%d-%H%M%S-%f}.jsonl"))
    lines = [json.dumps({"id": result["id"], "answer": result["reply"]}) + "\n" for result in results]
    path.write_text("".join(lines), encoding="utf-8")
    _log.warning("The answers for 'adverb-mining evaluate' are in %s", path)


def _clips_folder() -> Path:
    if not os.environ.get(CLIPS_VARIABLE):
        raise FileNotFoundError(f"Set {CLIPS_VARIABLE} to the folder that 'adverb-mining download clips' wrote.")
    return Path(os.environ[CLIPS_VARIABLE]).expanduser().absolute()


@cache
def _clip_names(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir()}


def _find_clip(doc: dict[str, Any]) -> Path | None:
    """Of ids that differ only in case, all but the first to be fetched have a marked name."""
    folder = _clips_folder()
    clip_id = str(doc["clip_id"])  # `datasets` reads ids that look like dates as dates, but never the file's name
    file_name = _sibling("file_stems").clip_file_name
    for name in (file_name(clip_id, marked=True), doc["clip_file"], file_name(clip_id)):
        if name in _clip_names(folder):
            return folder / name
    return None


@cache
def _sibling(name: str) -> ModuleType:
    """Import a module of this folder. lmms-eval loads this file by its path, so a plain import would not find it."""
    spec: Any = importlib.util.spec_from_file_location(name, _HERE / f"{name}.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module

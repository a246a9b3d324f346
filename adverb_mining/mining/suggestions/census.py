"""Count what the parser makes of each word of a sample, and what a miner finds in it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from adverb_mining.io.executors import Workers
from adverb_mining.mining.miner import Finding
from adverb_mining.mining.parse import Token
from adverb_mining.mining.screening import slices_by_size
from adverb_mining.mining.shards import BYTES_WORTH_WORKERS, SHARD_BYTES, MiningJob, mine_shard, start_worker
from adverb_mining.mining.suggestions.sampling import SentenceSample
from adverb_mining.mining.syntax import is_verb
from adverb_mining.progress import Progress

VERB = "verb"
ADVERB = "adverb"
FUNCTION_WORD = "function word"
OTHER = "other"
ROLES = [VERB, ADVERB, FUNCTION_WORD, OTHER]
_NOT_MAIN_VERBS = ("aux", "auxpass", "amod", "compound", "prep")
_FUNCTION_RELATIONS = ("prep", "agent", "det", "predet", "mark", "cc", "nummod", "quantmod", "aux", "expl", "neg")

_Rows = list[tuple[Any, ...]]
"""What a task finds in a shard. Each row starts with the number of its sentence."""


class Census:
    """Parses a `sample` with some `workers`, and reports `progress`. Its tables keep the sample's order."""

    def __init__(self, sample: SentenceSample, workers: Workers, progress: Progress) -> None:
        self._sample = sample
        self._workers = workers
        self._progress = progress

    def uses(self, job: MiningJob) -> pd.DataFrame:
        """Return each use of a word: its word, its role by the parser of the `job`, its sentence and its weight."""
        return self._table("Parsing", _uses_in_shard, job, ["word", "role"])

    def mentions(self, job: MiningJob) -> pd.DataFrame:
        """Return each mention that the `job` finds, with its sentence and its weight."""
        return self._table("Trying the words", _mentions_in_shard, job, list(Finding._fields))

    def _table(
        self, title: str, task: Callable[[MiningJob, list[str]], _Rows], job: MiningJob, columns: list[str]
    ) -> pd.DataFrame:
        texts = self._sample.texts
        sizes = np.array(list(map(len, texts)))
        if sizes.sum() > BYTES_WORTH_WORKERS:
            self._workers.start(partial(start_worker, job))
        started = [(span, self._workers.submit(task, job, texts[span])) for span in slices_by_size(sizes, SHARD_BYTES)]
        rows = []
        for span, wait in started:
            for number, *fields in wait():
                rows.append((texts[span.start + number], self._sample.weights[span.start + number], *fields))
            self._progress(title, span.stop, len(texts))
        return pd.DataFrame(rows, columns=["sentence", "weight", *columns])


def _uses_in_shard(job: MiningJob, texts: list[str]) -> _Rows:
    uses = []
    with threadpool_limits(1, "blas"):
        for number, doc in enumerate(job.miner().pipeline.parse(texts)):
            uses += [(number, token.lower_, _role(token)) for token in doc if token.lower_.isalpha()]
    return uses


def _role(token: Token) -> str:
    if token.dep_ in ("advmod", "conj") and token.tag_.startswith("RB"):
        verb = token.head.head if token.dep_ == "conj" else token.head
        if is_verb(verb) and verb.dep_ != "amod":
            return ADVERB
    if is_verb(token) and token.dep_ not in _NOT_MAIN_VERBS:
        return VERB
    return FUNCTION_WORD if token.dep_ in _FUNCTION_RELATIONS else OTHER


def _mentions_in_shard(job: MiningJob, texts: list[str]) -> _Rows:
    numbers = np.flatnonzero(job.miner().screen.passes(texts)).tolist()
    findings = mine_shard(job, [texts[number] for number in numbers])
    return [(numbers[place], *finding) for place, finding in findings]

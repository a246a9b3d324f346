"""The work on one shard of captions, wherever it runs."""

import hashlib
import os
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from threadpoolctl import threadpool_limits

from adverb_mining.errors import InputError
from adverb_mining.extras import skip_torch
from adverb_mining.mining.miner import Finding, Miner
from adverb_mining.mining.pipeline import describe
from adverb_mining.provenance import Fingerprint
from adverb_mining.resources import Source
from adverb_mining.vocabulary.recipe import Recipe, load_recipe

Findings = list[tuple[int, Finding]]
_miners: dict[str, Miner] = {}
_one_at_a_time = threading.RLock()


@dataclass(frozen=True)
class MiningJob:
    """All that decides a shard's result, besides its captions."""

    recipe: Recipe
    model: str | None
    parser: dict[str, str]
    """The model's name and hash."""
    code: str
    keep_rejected: bool

    @property
    def key(self) -> str:
        return f"{self.recipe.digest} {self.parser['sha256']} {self.code}"

    def miner(self) -> Miner:
        """Each process keeps its last miner, since loading a parser takes longer than a shard."""
        with _one_at_a_time:
            if self.key not in _miners:
                if (describe(self.model)["sha256"], _code_digest()) != (self.parser["sha256"], self.code):
                    raise InputError(
                        "A worker has another parser or version of adverb-mining. Install the same on all."
                    )
                _miners.clear()
                _miners[self.key] = Miner(self.recipe, self.model)
            return _miners[self.key]

    @property
    def recipe_fingerprint(self) -> Fingerprint:
        return Fingerprint(name=self.recipe.name, sha256=self.recipe.digest)

    @property
    def parser_fingerprint(self) -> Fingerprint:
        return Fingerprint(**self.parser)


@cache
def _code_digest() -> str:
    return hashlib.sha256(
        b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    ).hexdigest()


def make_job(recipe: str, clusters: Source | None, model: Source | None, keep_rejected: bool = False) -> MiningJob:
    name = os.fspath(model) if model else None
    name = os.fspath(Path(name).expanduser().resolve()) if name and Path(name).expanduser().is_dir() else name
    job = MiningJob(load_recipe(recipe, clusters), name, describe(name), _code_digest(), keep_rejected)
    job.miner()  # a fault in the rules shows now
    return job


def mine_shard(job: MiningJob, texts: list[str]) -> Findings:
    # One thread a process is faster for matrices this small, and sums in the same order everywhere.
    with _one_at_a_time, threadpool_limits(1, "blas"):
        return list(job.miner().mine(texts, keep_rejected=job.keep_rejected))


def start_worker(job: MiningJob) -> None:
    if job.model is None:
        skip_torch()
    _ = job.miner().pipeline

"""The work on one shard of sentences, wherever it runs."""

import hashlib
import os
import threading
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from threadpoolctl import ThreadpoolController

from adverb_mining import resources
from adverb_mining.errors import InputError
from adverb_mining.mining.miner import Finding, Miner
from adverb_mining.mining.pipeline import describe
from adverb_mining.mining.spoken.judge import weights_digest
from adverb_mining.mining.spoken.rules import SPOKEN_RULES
from adverb_mining.provenance import Fingerprint
from adverb_mining.resources import Source
from adverb_mining.vocabulary.recipe import Recipe, load_recipe

SHARD_BYTES = 60_000
"""How much text a shard holds: about 12,000 words."""
BYTES_WORTH_WORKERS = 600_000
"""Less text than this is parsed before workers would have started."""

Findings = list[tuple[int, Finding]]
"""The findings of a shard, each with the number of its sentence."""

# Each process keeps its last few recipes and miners, since making one takes far longer than a sentence.
_KEPT = 8
_miners: dict[str, Miner] = {}
_miner_lock = threading.RLock()


@dataclass(frozen=True)
class MiningJob:
    """All that decides a shard's result, besides its sentences. It is sent to the workers with each shard.

    Attributes:
        recipe: The vocabulary and the rules.
        model: The name or folder of a spaCy pipeline, or None for the bundled parser.
        parser: That pipeline's name and hash.
        code: The hash of the mining code.
        keep_rejected: Whether rejected candidates are kept too.
        speech_judge: For narration, the hash of the judge's weights. With none, no rule for speech applies.
    """

    recipe: Recipe
    model: str | None
    parser: dict[str, str]
    code: str
    keep_rejected: bool
    speech_judge: str | None = None

    @property
    def key(self) -> str:
        """The hashes of the recipe, the parser, the code and the judge, which together identify a miner."""
        return f"{self.recipe.digest} {self.parser['sha256']} {self.code} {self.speech_judge}"

    @property
    def recipe_fingerprint(self) -> Fingerprint:
        """The recipe, as a manifest records it."""
        return Fingerprint(name=self.recipe.name, sha256=self.recipe.digest)

    @property
    def parser_fingerprint(self) -> Fingerprint:
        """The parser, as a manifest records it."""
        return Fingerprint(**self.parser)

    def for_speech(self) -> Self:
        """Return the same job for narration."""
        if SPOKEN_RULES.keys().isdisjoint(self.recipe.rules):
            return self
        return replace(self, speech_judge=weights_digest())

    def miner(self) -> Miner:
        """Return this process's miner for the job."""
        with _miner_lock:
            if self.key not in _miners:
                self._check_installation()
                if len(_miners) >= _KEPT:
                    del _miners[next(iter(_miners))]
                _miners[self.key] = Miner(self.recipe, self.model, spoken=self.speech_judge is not None)
            return _miners[self.key]

    def _check_installation(self) -> None:
        same_parser = describe(self.model)["sha256"] == self.parser["sha256"]
        same_judge = self.speech_judge is None or self.speech_judge == weights_digest()
        if not same_parser or not same_judge or _code_digest() != self.code:
            raise InputError("A worker has another parser or version of adverb-mining. Install the same on all.")


def make_job(recipe: str, clusters: Source | None, model: Source | None, keep_rejected: bool = False) -> MiningJob:
    """Check the options of a mining command, and return its job.

    Args:
        recipe: The recipe's name.
        clusters: A folder of tables that replace the bundled ones.
        model: The name or folder of a spaCy pipeline to use in place of the bundled parser.
        keep_rejected: Whether rejected candidates are kept too.
    """
    name = _name_or_absolute_folder(model) if model else None
    folder = Path(clusters).expanduser() if clusters else None
    loaded = _recipe_of(recipe, folder, _table_contents(folder))
    job = MiningJob(loaded, name, describe(name), _code_digest(), keep_rejected)
    job.miner()  # a fault in the rules shows now
    return job


def mine_shard(job: MiningJob, texts: list[str]) -> Findings:
    """Return what the `job` finds in the `texts`."""
    # One thread a process is faster for matrices this small, and sums in the same order everywhere.
    with _miner_lock, _thread_pools().limit(limits=1, user_api="blas"):
        return list(job.miner().mine(texts, keep_rejected=job.keep_rejected))


def start_worker(job: MiningJob) -> None:
    """Load the parser of the `job` in a worker process that we have just started."""
    _ = job.miner().pipeline


@cache
def _thread_pools() -> ThreadpoolController:
    """Looking through the loaded libraries takes longer than a sentence, and numpy's is among them by now."""
    return ThreadpoolController()


@lru_cache(maxsize=_KEPT)
def _recipe_of(name: str, folder: Path | None, _contents: tuple[tuple[Path, bytes], ...]) -> Recipe:
    """The tables' contents are part of the cache's key, so that an edit is noticed however soon it comes."""
    return load_recipe(name, folder)


def _table_contents(folder: Path | None) -> tuple[tuple[Path, bytes], ...]:
    paths: list[Path] = []
    for root in filter(None, (resources.CLUSTERS, folder)):
        for pattern in ("*.toml", "recipes/*.toml", "rules/*.toml"):
            paths += filter(Path.is_file, root.glob(pattern))
    return tuple((path, path.read_bytes()) for path in sorted(paths))


def _name_or_absolute_folder(model: Source) -> str:
    folder = Path(model).expanduser()
    return os.fspath(folder.resolve() if folder.is_dir() else model)


@cache
def _code_digest() -> str:
    digest = hashlib.sha256()
    for path in sorted(Path(__file__).parent.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()

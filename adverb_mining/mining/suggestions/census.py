"""Count the verbs and adverbs of captions that the vocabulary does not have."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from adverb_mining.corpora.reading import Reading
from adverb_mining.io.executors import Workers
from adverb_mining.mining.parse import Token
from adverb_mining.mining.shards import MiningJob, start_worker
from adverb_mining.mining.syntax import children, is_verb
from adverb_mining.progress import Progress
from adverb_mining.vocabulary.recipe import Recipe
from adverb_mining.vocabulary.word_lists import Vocabulary

VERB = "verb"
ADVERB = "adverb"
_SHARD_CAPTIONS = 1000
_WORTH_WORKERS = 4000
_NOT_MAIN_VERBS = ("aux", "auxpass", "amod", "compound", "prep")


class WordUse(NamedTuple):
    """One use of a word that the vocabulary does not have.

    Attributes:
        kind: "verb" or "adverb".
        word: The word, in lower case.
        paired: Whether a verb has an adverb of the vocabulary here, or an adverb a verb.
        caption: The caption that uses it.
    """

    kind: str
    word: str
    paired: bool
    caption: str


def sample_captions(readings: Iterable[Reading], recipe: Recipe, size: int) -> tuple[list[str], int]:
    """Choose distinct captions, preferring those that are likely to hold an adverb.

    Args:
        readings: The corpora.
        recipe: The recipe, whose adverbs count as likely ones.
        size: The most captions to choose.

    Returns:
        The chosen captions, shortest first, and how many captions were read.
    """
    likely_adverb = _likely_adverb_pattern(recipe)
    chosen = _sort_keys(pa.array([], pa.string()), likely_adverb)
    captions_read = 0
    for reading in readings:
        for batch in reading.batches():
            captions_read += batch.num_rows
            new = _sort_keys(pc.unique(batch["caption"]), likely_adverb)
            distinct = pd.concat([chosen, new]).drop_duplicates("hash")
            chosen = distinct.sort_values(["lacks_adverb", "hash"]).head(size)
    return sorted(chosen.caption, key=len), captions_read


def _likely_adverb_pattern(recipe: Recipe) -> str:
    """Return a regular expression for a word in -ly, or an adverb of the vocabulary that is not a particle."""
    choices = [r"[a-z]{3,}ly"]
    for word in recipe.vocabulary.adverbs:
        if word.isalpha() and word not in recipe.directions:
            choices.append(word)
    return rf"\b(?:{'|'.join(choices)})\b"


def _sort_keys(captions: pa.Array, likely_adverb: str) -> pd.DataFrame:
    """Return the captions with what they are chosen by. The hash gives a random order that is always the same."""
    has_adverb = pc.match_substring_regex(captions, likely_adverb, ignore_case=True)
    frame = pd.DataFrame({"lacks_adverb": pc.invert(has_adverb).to_pandas(), "caption": captions.to_pandas()})
    frame["hash"] = pd.util.hash_pandas_object(frame.caption, index=False)
    return frame


def find_unknown_uses(job: MiningJob, captions: list[str], workers: int | None, progress: Progress) -> list[WordUse]:
    """Parse the captions, and return each use of a verb or an adverb that the vocabulary does not have.

    Args:
        job: The recipe and the parser.
        captions: The captions. The uses keep their order.
        workers: How many processes parse.
        progress: Is told how many captions have been parsed.
    """
    uses: list[WordUse] = []
    with Workers(workers) as pool:
        if len(captions) > _WORTH_WORKERS:
            pool.start(partial(start_worker, job))
        started = []
        for start in range(0, len(captions), _SHARD_CAPTIONS):
            end = min(start + _SHARD_CAPTIONS, len(captions))
            started.append((end, pool.submit(_uses_in_shard, job, captions[start:end])))
        for end, wait in started:
            uses += wait()
            progress("Parsing", end, len(captions))
    return uses


def _uses_in_shard(job: MiningJob, captions: list[str]) -> list[WordUse]:
    vocabulary = job.recipe.vocabulary
    miner = job.miner()
    objections = miner.screen.objections(captions)
    uses = []
    with threadpool_limits(1, "blas"):
        for number, doc in enumerate(miner.pipeline.parse(captions)):
            for token in doc:
                word = token.lower_
                if word in vocabulary.forms or word in vocabulary.adverbs or not word.isalpha():
                    continue
                use = _use_of(token, captions[number], objections[number], vocabulary)
                if use is not None:
                    uses.append(use)
    return uses


def _use_of(token: Token, caption: str, objections: dict[int, str], vocabulary: Vocabulary) -> WordUse | None:
    """Return the use of an unknown word, if it is a main verb or a verb's adverb."""
    if token.dep_ in ("advmod", "conj") and token.tag_.startswith("RB"):
        verb = token.head.head if token.dep_ == "conj" else token.head
        if is_verb(verb) and verb.dep_ != "amod":
            return WordUse(ADVERB, token.lower_, verb.lower_ in vocabulary.forms, caption)
    elif is_verb(token) and token.dep_ not in _NOT_MAIN_VERBS:
        adverbs = children(token, "advmod")
        paired = any(adverb.lower_ in vocabulary.adverbs and adverb.i not in objections for adverb in adverbs)
        return WordUse(VERB, token.lower_, paired, caption)
    return None

"""Count the verbs and adverbs of captions that the vocabulary does not have."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from threadpoolctl import threadpool_limits

from adverb_mining.mining.shards import MiningJob
from adverb_mining.mining.syntax import children, is_verb

VERB, ADVERB = "verb", "adverb"


class Use(NamedTuple):
    kind: str
    word: str
    paired: bool
    """Whether a verb has an adverb here, or an adverb a verb, of the vocabulary."""
    caption: str


def sample(batches: Iterable[pa.Table], job: MiningJob, size: int) -> tuple[list[str], int]:
    """Return at most `size` distinct captions, those likely to hold an adverb first, and how many were read."""
    particles = job.recipe.directions
    words = [word for word in job.recipe.vocabulary.adverbs if word.isalpha() and word not in particles]
    adverb = rf"\b(?:{'|'.join([r'[a-z]{3,}ly', *words])})\b"
    kept, read = pd.DataFrame({"plain": pd.Series(dtype=bool), "luck": pd.Series(dtype="uint64"), "caption": []}), 0
    for batch in batches:
        captions = pc.unique(batch["caption"])
        frame = pd.DataFrame({"plain": pc.invert(pc.match_substring_regex(captions, adverb, ignore_case=True))})
        frame["caption"] = captions.to_pandas()
        frame["luck"] = pd.util.hash_pandas_object(frame.caption, index=False)
        kept = pd.concat([kept, frame]).drop_duplicates("luck").sort_values(["plain", "luck"]).head(size)
        read += batch.num_rows
    return sorted(kept.caption, key=len), read


def unknown_uses(job: MiningJob, captions: list[str]) -> list[Use]:
    vocabulary, miner = job.recipe.vocabulary, job.miner()
    uses = []
    with threadpool_limits(1, "blas"):
        for caption, doc, objections in zip(
            captions, miner.pipeline.parse(captions), miner.screen.objections(captions), strict=True
        ):
            for token in doc:
                word = token.lower_
                if word in vocabulary.forms or word in vocabulary.adverbs or not word.isalpha():
                    continue
                if token.dep_ in ("advmod", "conj") and token.tag_.startswith("RB"):
                    verb = token.head.head if token.dep_ == "conj" else token.head
                    if is_verb(verb) and verb.dep_ != "amod":
                        uses.append(Use(ADVERB, word, verb.lower_ in vocabulary.forms, caption))
                elif is_verb(token) and token.dep_ not in ("aux", "auxpass", "amod", "compound", "prep"):
                    adverbs = (one for one in children(token, "advmod") if one.i not in objections)
                    paired = any(one.lower_ in vocabulary.adverbs for one in adverbs)
                    uses.append(Use(VERB, word, paired, caption))
    return uses

"""Choose the sentences to parse, each with the number of the corpus's sentences that it stands for."""

from collections.abc import Iterable
from typing import NamedTuple

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from adverb_mining.corpora.reading import Reading
from adverb_mining.mining.sentences import split_sentences
from adverb_mining.vocabulary.recipe import Recipe


class SentenceSample(NamedTuple):
    """Distinct sentences of some corpora.

    Attributes:
        texts: The sentences, shortest first.
        weights: How many sentences of the corpora each stands for: its repeats, and its share of those not chosen.
        captions_read: How many captions the corpora have.
        is_spoken: Whether they are all narration.
    """

    texts: list[str]
    weights: list[float]
    captions_read: int
    is_spoken: bool


def sample_sentences(readings: Iterable[Reading], recipe: Recipe, size: int) -> SentenceSample:
    """Choose distinct sentences in turn from those that are likely to hold an adverb, and from the others.

    Args:
        readings: The corpora.
        recipe: The recipe, whose adverbs count as likely ones.
        size: The most sentences to choose.
    """
    likely_adverb = _likely_adverb_pattern(recipe)
    chosen = _counted(pa.array([], pa.large_string()), likely_adverb)
    totals = pd.Series({False: 0, True: 0})
    captions_read = 0
    is_spoken = True
    for reading in readings:
        for batch in reading.batches():
            new = _counted(split_sentences(batch["caption"].combine_chunks()).texts, likely_adverb)
            totals = totals.add(new.groupby("lacks_adverb").repeats.sum(), fill_value=0)
            chosen = pd.concat([chosen, new]).sort_values("hash", ignore_index=True)
            chosen["repeats"] = chosen.groupby("hash").repeats.transform("sum")
            chosen = chosen.drop_duplicates("hash").groupby("lacks_adverb").head(size)
        captions_read += reading.captions
        is_spoken = is_spoken and reading.is_spoken

    chosen["turn"] = chosen.groupby("lacks_adverb").cumcount()
    chosen = chosen.sort_values(["turn", "lacks_adverb"]).head(size)
    chosen = chosen.sort_values("text", key=lambda texts: texts.str.len(), kind="stable")
    scale = chosen.lacks_adverb.map(totals) / chosen.groupby("lacks_adverb").repeats.transform("sum")
    return SentenceSample(chosen.text.tolist(), (chosen.repeats * scale).tolist(), captions_read, is_spoken)


def _likely_adverb_pattern(recipe: Recipe) -> str:
    """Return a regular expression for an adverb's ending, or an adverb of the vocabulary that is not a particle."""
    choices = [r"[a-z]{3,}(?:ly|wise|wards?)"]
    for word in recipe.vocabulary.adverbs:
        if word.isalpha() and word not in recipe.directions:
            choices.append(word)
    return rf"\b(?:{'|'.join(choices)})\b"


def _counted(sentences: pa.Array, likely_adverb: str) -> pd.DataFrame:
    """Return each of the sentences once, with what it is chosen by. The hash gives a random order that never varies."""
    texts, repeats = sentences.value_counts().flatten()
    has_adverb = pc.match_substring_regex(texts, likely_adverb, ignore_case=True)
    frame = pa.table({"text": texts, "repeats": repeats, "lacks_adverb": pc.invert(has_adverb)}).to_pandas()
    frame["hash"] = pd.util.hash_pandas_object(frame.text, index=False)
    return frame

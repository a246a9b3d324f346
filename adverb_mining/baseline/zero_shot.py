"""Score a text-aligned encoder with no training, by the cosine of each clip with a sentence for each adverb."""

from itertools import product
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from adverb_mining.baseline.clip_features import FeatureLoader
from adverb_mining.baseline.evaluation import evaluate_scores
from adverb_mining.baseline.results import Evaluation
from adverb_mining.baseline.stores import RunStores
from adverb_mining.baseline.word_vectors import unit_vectors
from adverb_mining.dataset.codes import encode
from adverb_mining.dataset.questions.wording import QuestionWording
from adverb_mining.dataset.scoring.labels import ACTION, Labels
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.progress import Progress
from adverb_mining.resources import Source
from adverb_mining.video.encoder_files import EncoderFiles, find_encoder, recorded_encoder
from adverb_mining.video.pretrained import quiet_loading
from adverb_mining.video.store import FeatureStore
from adverb_mining.video.text_encoder import TEXT_ALIGNED_EXAMPLE, TextEncoder

_APPEARANCE = "appearance"


def score_zero_shot(
    stores: RunStores,
    split: Split,
    part: str,
    wording: QuestionWording,
    *,
    encoder: Source | None,
    skip_missing: bool,
    device: str,
    progress: Progress,
) -> Evaluation:
    """Score the encoder that made some features, on a part of a split.

    Args:
        stores: The features.
        split: The split.
        part: The part to score.
        wording: Gives the sentence for an action and an adverb.
        encoder: The encoder's name or folder, or None for the one that the store records.
        skip_missing: Whether to leave out the rows whose clips have no features.
        device: Where the encoder runs.
        progress: Told how many sentences are encoded.
    """
    store = stores.source
    columns = _encoder_columns(store)
    present, missing = stores.rows_with_features({part: split.parts[part]}, skip_missing)
    rows = present[part]
    clips = FeatureLoader(stores).of_rows(rows, part).means()[:, columns]
    with quiet_loading():
        files = _encoder_of(store, encoder)
        text_encoder = TextEncoder(files, device)
    if text_encoder.width != clips.shape[1]:
        raise InputError(
            f"{store.folder}: has vectors of {clips.shape[1]:,} values, and those of {files.name} have "
            f"{text_encoder.width:,}. Give the `encoder` that made the features."
        )
    scores = _cosines(clips, rows, split, wording, text_encoder, progress)
    subject = f"{Path(files.name).name}, zero-shot"
    return evaluate_scores(subject, scores, split, part, rows, missing.get(part, 0))


def _encoder_columns(store: FeatureStore) -> slice:
    """The columns of the appearance stream, or all those of imported features that have one stream."""
    start = 0
    for name, width in store.streams.items():
        if name == _APPEARANCE:
            return slice(start, start + width)
        start += width
    if len(store.streams) > 1 or "motion" in store.streams:
        raise InputError(
            f"{store.folder}: has no appearance stream. "
            f"Make one with 'adverb-mining features' and `encoder=\"{TEXT_ALIGNED_EXAMPLE}\"`."
        )
    return slice(None)


def _encoder_of(store: FeatureStore, named: Source | None) -> EncoderFiles:
    """The encoder that made a store's vectors. With any other, the cosines would be noise, and no error."""
    recorded = recorded_encoder(store.record)
    if named is None:
        if recorded is None:
            raise InputError(f"{store.folder}: does not say which model made it. Name that with `encoder`.")
        return recorded
    files = find_encoder(named)
    if recorded and recorded.sha256 != files.sha256:
        raise InputError(f"{store.folder}: was made by {recorded.name}, and {files.name} differs. Give that `encoder`.")
    return files


def _cosines(
    clips: NDArray[np.float32],
    rows: pa.Table,
    split: Split,
    wording: QuestionWording,
    encoder: TextEncoder,
    progress: Progress,
) -> Floats:
    """Each row's cosine with the sentence of its own action and each adverb."""
    adverbs = Labels.of(split).adverbs
    action_codes, actions = encode(rows[ACTION])
    sentences = [wording.sentence(action, adverb, split) for action, adverb in product(actions.to_pylist(), adverbs)]
    texts = unit_vectors(encoder.encode(sentences, progress)).reshape(len(actions), len(adverbs), -1)
    clips = unit_vectors(clips)
    cosines = np.empty((len(rows), len(adverbs)))
    for code, action_texts in enumerate(texts):
        has_action = action_codes == code
        cosines[has_action] = clips[has_action] @ action_texts.T
    return cosines

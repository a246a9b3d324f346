"""Score clips for each of a run's actions and pairs, with no action given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from adverb_mining import defaults
from adverb_mining.baseline.saved_run import SavedRun, load_run
from adverb_mining.dataset.codes import Codes
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source

if TYPE_CHECKING:
    from torch import Tensor

    from adverb_mining.baseline.clip_features import ClipFeatures

_CLIPS_AT_ONCE = 16  # each is embedded once an action, and larger buffers cost more in page faults than they save


@dataclass(frozen=True)
class ConceptScores:
    """A run's score for each clip and concept.

    Attributes:
        clip_ids: The clips.
        concepts: The actions, then the pairs as "action adverb".
        scores: Log-probabilities, as [clips, concepts].
        antonyms: The antonym of each of the run's adverbs.
        word_vectors: The source of the run's word vectors, for `word_vectors.embed`.
    """

    clip_ids: list[str]
    concepts: list[str]
    scores: NDArray[np.float32]
    antonyms: dict[str, str]
    word_vectors: str


class ChunkScores(NamedTuple):
    """The scores of a few clips.

    Attributes:
        positions: Each clip's position among all that are scored.
        actions: The log-probability of each action.
        pairs: The log-probability of each known pair.
        distances: The distance to every pair, as [clips, actions, adverbs].
    """

    positions: Codes
    actions: "Tensor"
    pairs: "Tensor"
    distances: "Tensor"


def concept_scores(
    run: Source | SavedRun,
    features: Source | None = None,
    clip_ids: Sequence[str] | None = None,
    *,
    device: str = defaults.DEVICE,
    progress: Progress = silent,
) -> ConceptScores:
    """Score clips for a run's actions, its labelled pairs and their antonyms.

    Args:
        run: A run, or its folder.
        features: A feature store, or None for the run's own.
        clip_ids: The clips to score, or None for all of the store's.
        device: Where to load the run.
        progress: Is told how many clips have been scored.
    """
    if not isinstance(run, SavedRun):
        run = load_run(run, device)
    loader = run.open_features(features)
    clip_ids = list(loader.stores.clip_ids if clip_ids is None else clip_ids)
    labels = run.labels
    concepts = list(labels.actions)
    for action, adverb in zip(*run.known_pairs, strict=True):
        concepts.append(f"{labels.actions[action]} {labels.adverbs[adverb]}")

    scores = np.empty((len(clip_ids), len(concepts)), np.float32)
    if clip_ids:
        done = 0
        for chunk in score_chunks(run, loader.of_ids(clip_ids)):
            scores[chunk.positions] = np.hstack([chunk.actions.numpy(), chunk.pairs.numpy()])
            done += len(chunk.positions)
            progress("Scoring clips", done, len(clip_ids))
    return ConceptScores(clip_ids, concepts, scores, dict(labels.antonyms), run.manifest.word_vectors)


def score_chunks(run: SavedRun, clips: "ClipFeatures") -> Iterator[ChunkScores]:
    """Yield a run's scores for the clips, a few clips at a time.

    An action's probability is the softmax, over actions, of minus its mean distance over the adverbs. A pair's is its
    action's times the adverb's confidence against its antonym.
    """
    import torch

    table = run.model.pair_table()
    actions, adverbs = run.known_pairs
    antonyms = run.labels.opposite[adverbs]
    for chunk in clips.chunks(_CLIPS_AT_ONCE):
        distances = torch.cdist(run.model.embed_under_every_action(chunk), table).transpose(0, 1).cpu()
        action_scores = (-distances.mean(2)).log_softmax(1)
        margins = distances[:, actions, antonyms] - distances[:, actions, adverbs]
        pair_scores = action_scores[:, actions] + torch.nn.functional.logsigmoid(margins)
        yield ChunkScores(chunk.positions.cpu().numpy(), action_scores, pair_scores, distances)

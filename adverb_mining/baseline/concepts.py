"""Score clips for each of a run's actions and pairs, with no action given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from adverb_mining.baseline.runs import Run, load_run
from adverb_mining.dataset.codes import Codes
from adverb_mining.progress import Progress, silent
from adverb_mining.resources import Source

if TYPE_CHECKING:
    from torch import Tensor

    from adverb_mining.baseline.clips import Clips

_CLIPS_AT_ONCE = 16  # each is embedded once an action, and larger buffers cost more in page faults than they save


@dataclass(frozen=True)
class ConceptScores:
    clip_ids: list[str]
    concepts: list[str]
    """The actions, then the pairs as "action adverb"."""
    scores: NDArray[np.float32]
    """Clips by concepts. Log-probabilities, so higher is likelier."""
    antonyms: dict[str, str]
    word_vectors: str
    """The run's source, for `word_vectors.embed`."""


def concept_scores(
    run: Source | Run,
    features: Source | None = None,
    clip_ids: Sequence[str] | None = None,
    *,
    device: str = "cpu",
    progress: Progress = silent,
) -> ConceptScores:
    """Score the given clips, or all of the store's. The pairs are the labelled ones and their antonyms."""
    run = run if isinstance(run, Run) else load_run(run, device)
    source, labels = run.features(features), run.labels
    clip_ids = list(source.stores.clip_ids if clip_ids is None else clip_ids)
    named = [(labels.actions[action], labels.adverbs[adverb]) for action, adverb in zip(*run.pairs, strict=True)]
    scores, done = np.empty((len(clip_ids), len(labels.actions) + len(named)), np.float32), 0
    for rows, of_actions, of_pairs, _ in pair_scores(run, source.of_ids(clip_ids)) if clip_ids else ():
        scores[rows] = np.hstack([of_actions.numpy(), of_pairs.numpy()])
        progress("Scoring clips", done := done + len(rows), len(clip_ids))
    concepts = [*labels.actions, *map(" ".join, named)]
    return ConceptScores(clip_ids, concepts, scores, dict(labels.antonyms), run.word_vectors)


def pair_scores(run: Run, clips: "Clips") -> Iterator[tuple[Codes, "Tensor", "Tensor", "Tensor"]]:
    """Yield some clips' places, the log-probabilities of the actions and of the pairs, and all distances.

    An action's probability is the softmax, over actions, of minus its mean distance over the adverbs. A pair's is its
    action's times the adverb's confidence against its antonym.
    """
    import torch

    table, (actions, adverbs) = run.model.table(), run.pairs
    for chunk in clips.chunks(_CLIPS_AT_ONCE):
        apart = torch.cdist(run.model.videos_under_every_action(chunk), table).transpose(0, 1).cpu()
        of_actions = (-apart.mean(2)).log_softmax(1)
        lead = apart[:, actions, run.labels.opposite[adverbs]] - apart[:, actions, adverbs]
        of_pairs = of_actions[:, actions] + torch.nn.functional.logsigmoid(lead)
        yield chunk.places.cpu().numpy(), of_actions, of_pairs, apart

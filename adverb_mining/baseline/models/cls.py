"""CLS (Moltisanti et al., CVPR 2023), which classifies a clip's adverb."""

from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
from torch import Tensor, nn
from torch.nn import functional

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.examples import Examples
from adverb_mining.baseline.networks.calibrated import CalibratedNetwork
from adverb_mining.baseline.networks.chunks import ClipChunk
from adverb_mining.baseline.networks.pooling import dropped_out
from adverb_mining.baseline.networks.split_attention import SplitAttentionNetwork
from adverb_mining.baseline.networks.trainer import Batch, NamedScalars
from adverb_mining.dataset.codes import Codes
from adverb_mining.defaults import PAPER_METRIC

_HIDDEN_LAYERS = 3


class AdverbClassifier(CalibratedNetwork, SplitAttentionNetwork):
    """Attention with a trained vector for each action, and then a perceptron with an output for each adverb."""

    defaults: ClassVar[Mapping[str, Any]] = {
        "epochs": 1000,
        "batch_size": 512,
        "learning_rate": 1e-4,
        "weight_decay": 5e-5,
        "dropout": 0.1,
        "dimension": 512,
        "standardise": False,
        "select": PAPER_METRIC,
        "validate_every": 10,
    }

    def add_layers(self) -> None:
        """Add the perceptron, and let the actions' vectors be trained."""
        size = self.settings.dimension
        self.words = nn.Parameter(self.words)
        self.hidden = nn.ModuleList(nn.Linear(size, size) for _ in range(_HIDDEN_LAYERS))
        self.to_adverbs = nn.Linear(size, len(self.labels.adverbs))

    def losses(self, batch: Batch, rng: np.random.Generator) -> NamedScalars:
        """Return the one loss of a batch."""
        rows = batch.labelled
        videos, _ = self.embed_videos(self.reader.chunks(rows.clips), self.tensor(rows.actions), rng)
        return {"adverb_loss": self.loss(self._outputs(videos, rng), rows)}

    def loss(self, outputs: Tensor, rows: Examples) -> Tensor:
        """Return the cross-entropy of the rows' outputs."""
        return functional.cross_entropy(outputs, self.tensor(rows.adverbs))

    def adverb_scores(self, clips: ClipFeatures, actions: Codes, words: Tensor) -> Iterator[Tensor]:
        """Yield the outputs for each clip and its action, which is one of the words."""
        for chunks, batch_actions in self.in_batches(clips, actions):
            videos, _ = self.embed_videos(chunks, batch_actions, words=words)
            yield self._outputs(videos)

    def scores_under_every_action(self, chunks: list[ClipChunk]) -> Iterator[Tensor]:
        """Yield the outputs for each of the chunks' clips and every action."""
        for chunk in chunks:
            yield self._outputs(self.embed_under_every_action(chunk)).transpose(0, 1)

    def _outputs(self, videos: Tensor, rng: np.random.Generator | None = None) -> Tensor:
        for layer in self.hidden:
            videos = dropped_out(layer(videos).relu_(), self.settings.dropout, rng)
        return self.to_adverbs(videos)


MODEL = AdverbClassifier

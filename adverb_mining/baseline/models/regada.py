"""ReGaDa (Hummel et al., BMVC 2023), which composes an adverb with an action through a residual gate."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.examples import TrainingSet
from adverb_mining.baseline.model import ModelSpec
from adverb_mining.baseline.networks.calibrated import CalibratedNetwork
from adverb_mining.baseline.networks.chunks import ClipChunk
from adverb_mining.baseline.networks.distances import distances_to_pairs
from adverb_mining.baseline.networks.negatives import opposed_adverbs, other_actions
from adverb_mining.baseline.networks.network import HEADS
from adverb_mining.baseline.networks.pooling import AttentionPooling, attention_weights, dropped_out
from adverb_mining.baseline.networks.trainer import Batch, NamedScalars
from adverb_mining.dataset.codes import Codes
from adverb_mining.defaults import PAPER_METRIC

# These and the defaults are the authors' settings for VATEX, MSR-VTT and ActivityNet.
TEXT_DROPOUT = 0.6
ADVERB_LOSS_WEIGHT = 2.0
_WORD_SIZE = 512
_LEAKY_SLOPE = 0.2
_NORM_EPSILON = 1e-5


class ResidualGating(CalibratedNetwork):
    """Embeds clips and action-adverb pairs in one space, and scores them by their cosine."""

    defaults: ClassVar[Mapping[str, Any]] = {
        "epochs": 2000,
        "batch_size": 512,
        "learning_rate": 1e-5,
        "weight_decay": 5e-5,
        "margin": 1.0,
        "dropout": 0.3,
        "dimension": 400,
        "select": PAPER_METRIC,
        "validate_every": 10,
    }

    adverb_words: Tensor
    """Each adverb's frozen vector."""

    def __init__(self, spec: ModelSpec) -> None:
        super().__init__(spec, word_size=_WORD_SIZE, shares=1)
        size = spec.settings.dimension
        with self.seeded():
            self.query = nn.Linear(_WORD_SIZE, size, bias=False)
            self.key = nn.Linear(spec.width, size, bias=False)
            self.value = nn.Linear(spec.width, size, bias=False)
            self.out = nn.Linear(size, size)
            self.first = nn.Sequential(nn.Linear(size, size), nn.LayerNorm(size), nn.ReLU())
            self.second = nn.Sequential(nn.Linear(size, size), nn.LayerNorm(size), nn.ReLU())
            self.project_adverb = nn.Linear(_WORD_SIZE, size)
            self.project_action = nn.Linear(_WORD_SIZE, size)
            self.gate = _PairPerceptron(size)
            self.residual = _PairPerceptron(size)
        self.mix = nn.Parameter(torch.ones(2))
        self.register_buffer("adverb_words", torch.zeros(len(spec.labels.adverbs), _WORD_SIZE))

    def start(self, examples: TrainingSet) -> None:
        """Read the vectors of the actions and the adverbs."""
        super().start(examples)
        self.adverb_words = self.embed_texts(self.labels.adverbs)

    def losses(self, batch: Batch, rng: np.random.Generator) -> NamedScalars:
        """Return a batch's two triplet losses, and the squared error from each clip to its pair."""
        rows = batch.labelled
        actions = np.stack([rows.actions, other_actions(rows.actions, self.labels, rng), rows.actions], 1)
        adverbs = np.stack([rows.adverbs, rows.adverbs, opposed_adverbs(self.labels, rng)[rows.adverbs]], 1)
        wanted, positions = np.unique(actions * len(self.adverb_words) + adverbs, return_inverse=True)
        positions = self.tensor(positions.reshape(actions.shape))
        pairs = self._embed_pairs(self.words, self.tensor(wanted), rng)
        videos = self._embed_videos(self.reader.chunks(rows.clips), self.tensor(rows.actions), self.words, rng)

        to_own, to_other_action, to_antonym = distances_to_pairs(videos, pairs, positions).unbind(1)
        margin = self.settings.margin
        return {
            "action_loss": (to_own - to_other_action + margin).relu().mean(),
            "adverb_loss": ADVERB_LOSS_WEIGHT * (to_own - to_antonym + margin).relu().mean(),
            "regression_loss": to_own.square().mean() / self.settings.dimension,
        }

    def adverb_scores(self, clips: ClipFeatures, actions: Codes, words: Tensor) -> Iterator[Tensor]:
        """Yield the cosine between each clip and its action, which is one of the words, under each adverb."""
        table = self._unit_pairs(words)
        for chunks, batch_actions in self.in_batches(clips, actions):
            videos = functional.normalize(self._embed_videos(chunks, batch_actions, words), dim=1)
            yield (table[batch_actions] @ videos[:, :, None]).squeeze(2)

    def scores_under_every_action(self, chunks: list[ClipChunk]) -> Iterator[Tensor]:
        """Yield the cosine between each of the chunks' clips and every pair."""
        table = self._unit_pairs(self.words)
        queries = self._queries(self.words).flatten(0, 1)
        for chunk in chunks:
            features = chunk.gather()
            weights = attention_weights(queries, features, chunk).squeeze(1).unflatten(1, (-1, HEADS))
            # With many queries it is cheaper to project before pooling.
            values = self.value(features.squeeze(1)).unflatten(2, (HEADS, -1))
            videos = self._after_attention(torch.einsum("caht,cthv->cahv", weights, values).flatten(2))
            yield torch.einsum("cav,amv->cam", functional.normalize(videos, dim=2), table)

    def _queries(self, words: Tensor) -> Tensor:
        """Return each word's query for each head, with the key projection folded in."""
        queries = self.query(words).unflatten(1, (HEADS, -1))
        keys = self.key.weight.unflatten(0, (HEADS, -1))
        return torch.einsum("ahk,hkw->ahw", queries / math.sqrt(queries.shape[2]), keys)

    def _embed_videos(
        self, chunks: list[ClipChunk], actions: Tensor, words: Tensor, rng: np.random.Generator | None = None
    ) -> Tensor:
        queries = self._queries(words)[:, None].contiguous()
        pooled, _, _ = AttentionPooling.apply(queries, actions, chunks, self.settings.dropout, rng, False)
        values = torch.einsum("chw,hvw->chv", pooled.squeeze(1), self.value.weight.unflatten(0, (HEADS, -1)))
        return self._after_attention(values.flatten(1), rng)

    def _after_attention(self, values: Tensor, rng: np.random.Generator | None = None) -> Tensor:
        return self.second(dropped_out(self.first(self.out(values)), self.settings.dropout, rng))

    def _unit_pairs(self, words: Tensor) -> Tensor:
        """Return the words under every adverb at unit length, as [words, adverbs, size]."""
        every_pair = torch.arange(len(words) * len(self.adverb_words), device=self.device)
        return functional.normalize(self._embed_pairs(words, every_pair), dim=1).unflatten(0, (len(words), -1))

    def _embed_pairs(self, words: Tensor, pairs: Tensor, rng: np.random.Generator | None = None) -> Tensor:
        """Return the embeddings of some pairs, which are places in a flattened table of [words, adverbs]."""
        adverbs = self.project_adverb(self.adverb_words)
        known_actions = self.project_action(self.words)
        actions = known_actions if words is self.words else self.project_action(words)
        adverb_of_pair = pairs % len(adverbs)
        # The authors' batch is the table of every pair, so its statistics are those of the adverbs and the actions.
        inputs = (_normalised(adverbs, adverbs), _normalised(actions, known_actions))
        members = (adverb_of_pair, pairs // len(adverbs))
        gated = self.gate(inputs, members, rng).sigmoid() * adverbs.index_select(0, adverb_of_pair)
        return self.mix[0] * gated + self.mix[1] * self.residual(inputs, members, rng)


class _PairPerceptron(nn.Module):
    """Two layers on an adverb and an action side by side. The first is applied to each word once, not to each pair."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.norm_scale = nn.Parameter(torch.ones(2, size))
        self.norm_shift = nn.Parameter(torch.zeros(2, size))
        self.first = nn.Linear(2 * size, 2 * size)
        self.second = nn.Linear(2 * size, size)

    def forward(
        self, inputs: tuple[Tensor, Tensor], members: tuple[Tensor, Tensor], rng: np.random.Generator | None
    ) -> Tensor:
        """Return each pair's output, from the normalised adverbs and actions and each pair's place among them."""
        hidden = self.first.bias
        for side, weight in enumerate(self.first.weight.chunk(2, 1)):
            of_each_word = functional.linear(inputs[side] * self.norm_scale[side] + self.norm_shift[side], weight)
            hidden = hidden + of_each_word.index_select(0, members[side])
        return self.second(functional.leaky_relu(dropped_out(hidden, TEXT_DROPOUT, rng), _LEAKY_SLOPE))


def _normalised(vectors: Tensor, batch: Tensor) -> Tensor:
    variance, mean = torch.var_mean(batch, 0, correction=0)
    return (vectors - mean) * (variance + _NORM_EPSILON).rsqrt()


MODEL = ResidualGating

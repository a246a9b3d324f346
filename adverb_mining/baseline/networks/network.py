"""The base of the models that are trained by gradient descent. Such a model gives its losses and its scores."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from adverb_mining.baseline.clip_features import ClipFeatures
from adverb_mining.baseline.examples import TrainingSet
from adverb_mining.baseline.model import Model, ModelSpec, Monitor, Weights
from adverb_mining.baseline.networks.chunks import ChunkReader, ClipChunk, to_device
from adverb_mining.baseline.networks.trainer import Batch, NamedScalars, Trainer
from adverb_mining.baseline.settings import Settings
from adverb_mining.baseline.word_vectors import known_vectors
from adverb_mining.dataset.codes import Codes, encode
from adverb_mining.dataset.scoring.labels import Labels, codes
from adverb_mining.dataset.scoring.metrics import Floats
from adverb_mining.dataset.splits.split import Split
from adverb_mining.errors import InputError
from adverb_mining.video.devices import choose_device

HEADS = 4
"""The number of attention heads."""
WORD_LENGTH = 6.0
"""About the length of a verb's GloVe vector, which margins and thresholds assume."""
ROWS_AT_ONCE = 1024
_LENGTH_TOLERANCE = 0.25
_CLIPS_UNDER_EVERY_ACTION = 16  # larger buffers cost more in page faults than they save


class Network(Model, nn.Module):
    """A model that attends to a clip's seconds with its action's word vector, and is trained with Adam.

    Args:
        spec: The settings and the labels.
        word_size: The size that word vectors are brought to.
        shares: The number of shares that a second's features are divided into.
    """

    words: Tensor
    """Each action's vector."""
    projection: Tensor
    """The map from the word vectors' own space, kept so that other words can follow."""

    def __init__(self, spec: ModelSpec, word_size: int, shares: int) -> None:
        super().__init__(spec)
        self.device = choose_device(spec.device)
        self.reader = ChunkReader(self.device, spec.width, shares)
        self.register_buffer("words", torch.zeros(len(spec.labels.actions), word_size))
        self.register_buffer("projection", torch.eye(word_size))

    @abstractmethod
    def losses(self, batch: Batch, rng: np.random.Generator) -> NamedScalars:
        """Return the losses of a batch, whose sum is minimised. Each name ends in "_loss"."""

    @abstractmethod
    def adverb_scores(self, clips: ClipFeatures, actions: Codes, words: Tensor) -> Iterator[Tensor]:
        """Yield, in batches, each clip's score for each adverb. Its action is a position among the words."""

    @abstractmethod
    def scores_under_every_action(self, chunks: list[ClipChunk]) -> Iterator[Tensor]:
        """Yield each chunk's scores, as [clips, actions, adverbs]."""

    @classmethod
    def completed(cls, given: Settings, split: Split, labels: Labels) -> Settings:
        """Return the `given` settings with the defaults filled in, for a split and its labels."""
        settings = super().completed(given, split, labels)
        if settings.dimension % HEADS:
            raise InputError(f"`dimension` cannot be {settings.dimension}. Give a multiple of {HEADS}.")
        return settings

    def start(self, examples: TrainingSet) -> None:
        """Set what is read from the words and the examples, and not learnt, before the first epoch."""
        self.to(self.device)
        self.set_words(known_vectors(self.labels.actions, self.spec.word_vectors))

    def learning_rate(self, epochs_done: int) -> float:
        """Return Adam's rate in the next epoch."""
        return self.settings.learning_rate

    def action_only_ratio(self, epochs_done: int) -> int:
        """Return the number of action-only rows for each labelled one in the next epoch."""
        return 0

    def end_epoch(self) -> NamedScalars:
        """Do what is done once an epoch, and return any further values for the learning curve."""
        return {}

    def fit(self, examples: TrainingSet, monitor: Monitor) -> dict[str, Any]:
        """Train on the examples from where the monitor's curve ends, and keep the epoch that is best on validation."""
        trainer = Trainer(self, examples, monitor.curve, monitor.checkpoint)
        while len(monitor.curve) < self.settings.epochs:
            trainer.run_epoch()
            monitor.epoch_done(trainer.state)
        self.load_weights(trainer.best_weights)
        return {"epoch": trainer.best_point()["epoch"]}

    def weights(self) -> Weights:
        """Return a copy of the parameters and the buffers."""
        return {name: tensor.to("cpu", copy=True).numpy() for name, tensor in self.state_dict().items()}

    def load_weights(self, weights: Weights) -> None:
        """Set the parameters and the buffers to these weights."""
        self.projection = torch.empty(len(weights["projection"]), self.words.shape[1])
        self.to(self.device)
        self.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})

    @torch.no_grad()
    def scores(self, clips: ClipFeatures, actions: Sequence[str]) -> Floats:
        """Return each clip's score for each adverb, given its action."""
        action_codes, distinct = encode(pa.chunked_array([actions], pa.string()))
        batches = self.adverb_scores(clips, action_codes, self.action_words(distinct.to_pylist()))
        return torch.cat(list(batches)).cpu().numpy()

    @torch.no_grad()
    def every_pair(self, clips: ClipFeatures) -> Floats:
        """Return the scores of a batch of clips under every action, as [clips, actions, adverbs]."""
        chunks = self.reader.chunks(clips, max_clips=_CLIPS_UNDER_EVERY_ACTION)
        scores = self.words.new_empty(len(clips), len(self.labels.actions), len(self.labels.adverbs))
        for chunk, of_chunk in zip(chunks, self.scores_under_every_action(chunks), strict=True):
            scores[chunk.positions] = of_chunk
        return scores.cpu().numpy()

    @torch.no_grad()
    def set_words(self, vectors: NDArray[np.float32]) -> None:
        """Bring the actions' vectors to the model's size and GloVe's scale. GloVe's own may need neither change."""
        projection = torch.eye(vectors.shape[1], self.words.shape[1])
        if vectors.shape[1] != self.words.shape[1]:
            nn.init.orthogonal_(projection, generator=torch.Generator().manual_seed(0))
        mean_length = float((torch.from_numpy(vectors) @ projection).norm(dim=1).mean())
        relative_length = mean_length / WORD_LENGTH
        if abs(relative_length - 1) > _LENGTH_TOLERANCE:
            projection = projection / relative_length
        self.projection = projection.to(self.device)
        self.words.copy_(self.tensor(vectors) @ self.projection)

    def embed_texts(self, texts: list[str]) -> Tensor:
        """Return the word vectors of the texts, in the model's own space."""
        source = self.spec.word_vectors
        vectors = known_vectors(texts, source)
        if vectors.shape[1] != len(self.projection):
            raise InputError(f"{source}: not the word vectors that the run was trained with. Give those.")
        return self.tensor(vectors) @ self.projection

    def action_words(self, actions: list[str]) -> Tensor:
        """Return the actions' vectors. Only new actions are read from the word vectors."""
        action_codes = codes(actions, self.labels.actions)
        words = self.words[action_codes.tolist()]
        new = np.flatnonzero(action_codes < 0).tolist()
        if new:
            words[new] = self.embed_texts([actions[position] for position in new])
        return words

    def in_batches(self, clips: ClipFeatures, actions: Codes) -> Iterator[tuple[list[ClipChunk], Tensor]]:
        """Yield the chunks and the actions of as many of the clips as can be scored at once."""
        for start in range(0, len(clips), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            yield self.reader.chunks(clips[rows]), self.tensor(actions[rows])

    def tensor(self, values: NDArray) -> Tensor:
        """Return the values on the model's device."""
        return to_device(values, self.device)

    @contextmanager
    def seeded(self) -> Iterator[None]:
        """Draw layers' first weights from the run's seed, and leave the caller's generator as it was."""
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.settings.seed)
            yield

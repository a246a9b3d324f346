"""REG (Moltisanti et al., CVPR 2023), which regresses how much an adverb changes an action."""

import torch
from torch import Tensor
from torch.nn import functional

from adverb_mining.baseline.examples import Examples, TrainingSet
from adverb_mining.baseline.models.cls import AdverbClassifier


class ChangeRegressor(AdverbClassifier):
    """The network of CLS. Its target is delta for the adverb, minus delta for the antonym, and 0 for the rest."""

    deltas: Tensor
    """How much each adverb changes each action, as their text says."""

    def add_layers(self) -> None:
        """Add the layers of CLS, and the deltas."""
        super().add_layers()
        self.register_buffer("deltas", torch.zeros(len(self.labels.actions), len(self.labels.adverbs)))

    @torch.no_grad()
    def start(self, examples: TrainingSet) -> None:
        """Set each delta: the distance from "verb adverb" to "verb antonym", times how related verb and adverb are."""
        super().start(examples)
        labels = self.labels
        adverbs = self.embed_texts(labels.adverbs)
        texts = []
        for action in labels.actions:
            texts += [f"{action} {adverb}" for adverb in labels.adverbs]
        phrases = self.embed_texts(texts).view(*self.deltas.shape, -1)
        opposed = phrases[:, self.tensor(labels.opposite)]
        # As in the paper's variant without antonyms, an unpaired adverb is measured from the bare verb.
        opposed = opposed.where(self.tensor(labels.has_antonym[:, None]), self.words[:, None])
        relatedness = functional.cosine_similarity(self.words[:, None], adverbs, dim=2).abs()
        self.deltas = (phrases - opposed).norm(dim=2) * relatedness

    def loss(self, outputs: Tensor, rows: Examples) -> Tensor:
        """Return the mean squared error of the rows' outputs."""
        adverbs = self.tensor(rows.adverbs[:, None])
        antonyms = self.tensor(self.labels.opposite[rows.adverbs, None])
        deltas = self.deltas[self.tensor(rows.actions[:, None]), adverbs]
        # The adverb comes second, since an unpaired one is its own opposite.
        targets = torch.zeros_like(outputs).scatter_(1, antonyms, -deltas).scatter_(1, adverbs, deltas)
        return functional.mse_loss(outputs, targets)


MODEL = ChangeRegressor

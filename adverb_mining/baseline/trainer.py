"""One training loop for every method. A method only decides what the action-only clips add to the loss."""

import math
from functools import partial

import numpy as np
import torch
from torch import Tensor

from adverb_mining.baseline import losses
from adverb_mining.baseline.clips import Clips, Features, on
from adverb_mining.baseline.data import VIEWS, Data
from adverb_mining.baseline.distances import in_table, to_adverbs
from adverb_mining.baseline.metrics import Scored
from adverb_mining.baseline.model import ActionModifiers
from adverb_mining.baseline.settings import FIXMATCH, LAST, TCL
from adverb_mining.dataset.codes import Codes
from adverb_mining.errors import InputError
from adverb_mining.schema import TRAIN, UNLABELLED, VALIDATION

Losses = dict[str, Tensor]
Point = dict[str, float]
"""One epoch of the learning curve."""


class Trainer:
    """Each epoch draws from a generator of its own, so `state()` and the curve are all that resuming needs."""

    def __init__(self, data: Data, features: Features, word_width: int) -> None:
        self.data, self.settings, self.device = data, data.settings, features.device
        sizes = len(data.labels.actions), len(data.labels.adverbs), features.stores.stores[0].width, word_width
        self.model = model = ActionModifiers(data.settings, *sizes).to(self.device)
        self.clips = {part: features.of_rows(rows, part) for part, rows in data.parts.items()}
        self.actions = {part: data.labels.action_codes(rows) for part, rows in data.parts.items()}
        self.adverbs = {part: data.labels.adverb_codes(data.parts[part]) for part in (TRAIN, VALIDATION)}
        stored = () if self.settings.simulate_views else VIEWS.get(self.settings.method, ())
        self.views = {view: features.of_rows(data.parts[UNLABELLED], UNLABELLED, view) for view in stored}
        self.opposite = on(self.device, data.labels.opposite)
        start = 0.0 if self.settings.threshold == "none" else self.settings.tau
        self.thresholds = torch.full((len(self.opposite),), start, device=self.device)
        fused = self.device.type in ("cpu", "cuda")
        self.optimiser = torch.optim.Adam(model.parameters(), weight_decay=self.settings.weight_decay, fused=fused)
        self.curve: list[Point] = []
        self.best: dict[str, Tensor] = {}
        self._picked: list[tuple[Tensor, ...]] = []

    @classmethod
    def fresh(cls, data: Data, features: Features, action_vectors: np.ndarray) -> "Trainer":
        trainer = cls(data, features, action_vectors.shape[1])
        trainer.model.set_words(action_vectors)
        if data.settings.standardise:
            trainer.model.set_statistics(trainer.clips[TRAIN])
        return trainer

    @classmethod
    def resumed(cls, data: Data, features: Features, state: dict[str, Tensor], curve: list[Point]) -> "Trainer":
        """`state` is what `state()` gave, or a finished run's weights."""
        groups: dict[str, dict[str, Tensor]] = {}
        for key, tensor in state.items():
            group, _, name = key.rpartition("/")
            groups.setdefault(group, {})[name] = tensor
        best = groups.pop("", {})
        now = groups.pop("now", best)
        trainer = cls(data, features, len(now["projection"]))
        trainer.load_weights(now)
        trainer.best, trainer.curve = best, curve
        moments = {int(group.removeprefix("adam ")): tensors for group, tensors in groups.items()}
        trainer.optimiser.load_state_dict(trainer.optimiser.state_dict() | {"state": moments})
        return trainer

    def run_epoch(self) -> Point:
        """Train for an epoch, validate if it is due, and keep the weights if they are the best so far."""
        epoch, settings = len(self.curve) + 1, self.settings
        point = {"epoch": epoch} | {name: float(value) for name, value in self.train_epoch(epoch - 1).items()}
        if not all(map(math.isfinite, point.values())):
            raise InputError(
                f"The loss is not finite in epoch {epoch}. Check the features for NaN, or lower --learning-rate."
            )
        due = epoch == settings.epochs or (epoch > settings.adverb_start and epoch % settings.validate_every == 0)
        if due and len(self.clips[VALIDATION]):
            scores = self.model.scores(self.clips[VALIDATION], self.actions[VALIDATION])
            point |= Scored(scores, self.adverbs[VALIDATION], self.data.labels.opposite).metrics()
        self.curve.append(point)
        if due and self.best_point() is point:
            self.best = {name: tensor.clone() for name, tensor in self._weights().items()}
        return point

    def best_point(self) -> Point:
        """The later epoch wins a tie."""
        if self.settings.select == LAST:
            return self.curve[-1]
        return max(reversed(self.curve), key=lambda point: point.get(self.settings.select, -1))

    def train_epoch(self, done: int) -> Losses:
        """Return the means over the steps. No step reads a result back from the device."""
        settings, chance = self.settings, np.random.default_rng([self.settings.seed, done])
        adverbs_on = done >= settings.adverb_start
        self.optimiser.param_groups[0]["lr"] = settings.learning_rate * (settings.rate_cut if adverbs_on else 1)
        order = chance.permutation(len(self.clips[TRAIN]))
        ratio = settings.ratio if done >= settings.unlabelled_start and len(self.clips[UNLABELLED]) else 0
        company = np.resize(chance.permutation(len(self.clips[UNLABELLED])), (len(order), ratio))
        steps, self._picked = [], []
        for start in range(0, len(order), settings.batch_size):
            batch = slice(start, start + settings.batch_size)
            parts = self.step_losses(order[batch], company[batch].flatten(), adverbs_on, chance)
            self.optimiser.zero_grad()
            torch.stack(list(parts.values())).sum().backward()
            self.optimiser.step()
            steps.append({name: loss.detach() for name, loss in parts.items()})
        means = {name: torch.stack([step[name] for step in steps]).mean() for name in steps[0]}
        return means | self._review_picks()

    def step_losses(self, rows: Codes, unlabelled: Codes, adverbs_on: bool, chance: np.random.Generator) -> Losses:
        model, settings = self.model, self.settings
        actions, others = self._with_others(self.actions[TRAIN][rows], chance)
        videos, _ = model.videos(self.clips[TRAIN][rows], actions, settings.dropout, chance)
        if not adverbs_on:  # every modifier is still the identity, so the adverb loss is a constant
            own, other = ((model.words[one].relu() - videos).norm(dim=1) for one in (actions, others))
            return {"action_loss": (own - other + settings.margin).relu().mean()}
        table = model.table() if len(unlabelled) else None
        pairs = model.pairs if table is None else partial(in_table, table)
        adverbs = on(self.device, self.adverbs[TRAIN][rows, None])
        action, adverb = losses.triplet_losses(videos, pairs, actions, others, adverbs, self.opposite, settings.margin)
        found = {"action_loss": action.mean(), "adverb_loss": adverb.mean()}
        if table is not None:
            method = self._speed_losses if settings.method == TCL else self._pseudo_losses
            found |= {
                name: settings.unlabelled_weight * loss for name, loss in method(unlabelled, table, chance).items()
            }
        return found

    def _pseudo_losses(self, rows: Codes, table: Tensor, chance: np.random.Generator) -> Losses:
        model, settings = self.model, self.settings
        actions, others = self._with_others(self.actions[UNLABELLED][rows], chance)
        if settings.method == FIXMATCH:
            with torch.no_grad():
                judged, _ = model.videos(self._view("weak", rows, chance), actions)
            videos, _ = model.videos(self._view("strong", rows, chance), actions, settings.dropout, chance)
        else:
            clips = self.clips[UNLABELLED][rows]
            videos, judged = model.videos(clips, actions, settings.dropout, chance, also_clean=True)
        apart = to_adverbs(judged, table.detach(), actions)
        adverbs, confidence = losses.pick(apart, self.opposite, settings.picks, settings.pick_by)
        self._picked.append((actions[:, None].expand_as(adverbs), adverbs, confidence))
        pairs = partial(in_table, table)
        action, adverb = losses.triplet_losses(videos, pairs, actions, others, adverbs, self.opposite, settings.margin)
        passed = confidence > self.thresholds[adverbs]
        return {"pseudo_action_loss": action.mean(), "pseudo_adverb_loss": losses.mean_over_passed(adverb, passed)}

    def _speed_losses(self, rows: Codes, table: Tensor, chance: np.random.Generator) -> Losses:
        actions = on(self.device, self.actions[UNLABELLED][rows])
        normal, fast = (
            to_adverbs(self.model.videos(clips, actions, self.settings.dropout, chance)[0], table, actions)
            for clips in (self.clips[UNLABELLED][rows], self._view("fast", rows, chance))
        )
        return dict(zip(("instance_loss", "group_loss"), losses.speed_contrast(normal, fast), strict=True))

    def _view(self, view: str, rows: Codes, chance: np.random.Generator) -> Clips:
        if not self.settings.simulate_views:
            return self.views[view][rows]
        clips = self.clips[UNLABELLED][rows]
        return clips.sped_up() if view == "fast" else clips.degraded(chance) if view == "strong" else clips

    def _with_others(self, actions: Codes, chance: np.random.Generator) -> tuple[Tensor, Tensor]:
        count = len(self.model.words)
        others = (actions + chance.integers(1, max(count, 2), len(actions))) % count
        return on(self.device, actions), on(self.device, others)

    def _review_picks(self) -> Losses:
        """Adapt the thresholds to the epoch's picks, and return the shares that passed and that are one-sided.

        A pick is one-sided if its action gets that adverb more often than the antonym. A share near 1 means that the
        picks have stopped depending on the video.
        """
        if not self._picked:
            return {}
        actions, adverbs, confidence = (torch.cat(column).flatten() for column in zip(*self._picked, strict=True))
        passed = (confidence > self.thresholds[adverbs]).float().mean()
        if self.settings.threshold == "adaptive":
            summed = torch.zeros_like(self.thresholds).index_add_(0, adverbs, confidence)
            self.thresholds = losses.adaptive_thresholds(
                summed, len(adverbs), self.settings.tau, self.settings.smoothing
            )
        counts = confidence.new_zeros(len(self.model.words), len(self.opposite))
        counts.index_put_((actions, adverbs), torch.ones_like(confidence), accumulate=True)
        one_sided = counts.maximum(counts[:, self.opposite]).sum() / 2 / len(adverbs)
        return {"picks_passed": passed, "picks_one_sided": one_sided}

    def _weights(self) -> dict[str, Tensor]:
        return self.model.state_dict() | {"thresholds": self.thresholds}

    def state(self) -> dict[str, Tensor]:
        groups = {"": self.best, "now/": self._weights()} | {
            f"adam {number}/": moments for number, moments in self.optimiser.state_dict()["state"].items()
        }
        return {f"{group}{name}": tensor for group, tensors in groups.items() for name, tensor in tensors.items()}

    def load_weights(self, weights: dict[str, Tensor]) -> None:
        self.thresholds = weights["thresholds"].to(self.device)
        self.model.load_state_dict({name: tensor for name, tensor in weights.items() if name != "thresholds"})

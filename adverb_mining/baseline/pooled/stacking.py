"""Weigh the experts by how well they do on videos that they were not fitted to (stacking; Wolpert, 1992)."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from adverb_mining.baseline.pooled.experts import PENALTIES, Classifier, Question, fit_experts
from adverb_mining.baseline.pooled.folds import balanced_weights, held_out_folds
from adverb_mining.dataset.codes import Codes
from adverb_mining.dataset.scoring.metrics import Floats

# A few held-out rows cannot choose, so the weights have a log-normal prior, which many rows overrule.
_USUAL_WEIGHT = {"linear": 1.2, "kernel": 1.5, "action": 0.1}
_OWN_SPREAD = 1.0
_SHARED_SPREAD = 1.0
_MAX_LOG_FACTOR = 10


def fit_classifiers(
    questions: Sequence[Question], kinship: Floats, rng: np.random.Generator
) -> tuple[list[Classifier], Floats]:
    """Return a classifier for each question, and the members' weights, which they share.

    Args:
        questions: Questions that have the same number of classes.
        kinship: How much each action learns from each other.
        rng: Draws the folds and the kernel's centres.
    """
    videos = np.concatenate([question.videos for question in questions])
    logits = []
    classes = []
    row_weights = []
    for held_out in held_out_folds(videos, rng):
        is_unseen = [np.isin(question.videos, videos[held_out]) for question in questions]
        seen = [question.of_rows(~rows) for question, rows in zip(questions, is_unseen, strict=True)]
        for question, rows, experts in zip(questions, is_unseen, fit_experts(seen, kinship, rng), strict=True):
            logits.append(experts.member_logits(question.of_rows(rows)))
            classes.append(question.classes[rows])
            row_weights.append(balanced_weights(question.classes)[rows])
    weights = _member_weights(np.concatenate(logits), np.concatenate(classes), np.concatenate(row_weights))
    return [experts.blended(weights) for experts in fit_experts(questions, kinship, rng)], weights


def _member_weights(logits: Floats, classes: Codes, row_weights: Floats) -> Floats:
    """Return the positive weights of the members' logits that make the rows' classes likeliest."""
    usual = np.concatenate([np.full(len(penalties), _USUAL_WEIGHT[name]) for name, penalties in PENALTIES.items()])
    truth = np.eye(logits.shape[1])[classes]
    precision = np.linalg.inv(_OWN_SPREAD**2 * np.eye(len(usual)) + _SHARED_SPREAD**2)

    def loss_and_gradient(log_factors: Floats) -> tuple[float, Floats]:
        weights = usual * np.exp(log_factors)
        log_probabilities = log_softmax(logits @ weights, 1)
        loss = -row_weights @ (truth * log_probabilities).sum(1)
        errors = row_weights[:, None] * (np.exp(log_probabilities) - truth)
        pull = precision @ log_factors
        return loss + log_factors @ pull / 2, np.tensordot(errors, logits, 2) * weights + pull

    bounds = [(-_MAX_LOG_FACTOR, _MAX_LOG_FACTOR)] * len(usual)
    return usual * np.exp(minimize(loss_and_gradient, np.zeros(len(usual)), jac=True, bounds=bounds).x)

"""The probe and the blend, against scikit-learn, plain sums, and made-up data whose rule is known."""

import numpy as np
import pytest
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, Ridge

from adverb_mining.baseline.model import ModelSpec
from adverb_mining.baseline.models.blend import Blend
from adverb_mining.baseline.models.linear import LinearProbe, logistic_regression
from adverb_mining.baseline.pooled.folds import held_out_folds
from adverb_mining.baseline.pooled.kernel import Kernel, action_kinship
from adverb_mining.baseline.pooled.ridge import kernel_ridge, ridge
from adverb_mining.baseline.pooled.rows import PooledRows
from adverb_mining.baseline.settings import Settings
from adverb_mining.dataset.scoring.labels import Labels

LABELS = Labels(["cook", "run", "throw", "walk"], {"a1": "a2", "a2": "a1", "b1": "b2", "b2": "b1"})


def normal(seed, *shape):
    return np.random.default_rng(seed).standard_normal(shape, np.float32)


def make_rows(count, seed, width=20, strength=1.5, flipped_action=None):
    """Column 0 tells the first pair and column 1 the second, on top of a large mean for each action."""
    rng = np.random.default_rng(seed)
    actions = rng.integers(4, size=count)
    adverbs = np.arange(count) % 4
    signs = np.where(adverbs % 2 == 0, 1, -1) * np.where(actions == flipped_action, -1, 1)
    means = normal(seed, count, width) + 3 * normal(99, 4, width)[actions]
    means[np.arange(count), adverbs // 2] += strength * signs
    return PooledRows(means, actions, adverbs, 10_000 * seed + np.arange(count) // 2)


def only(rows, chosen):
    return PooledRows(*[field[chosen] for field in rows])


def fitted(model_class, labelled, action_only=None):
    if action_only is None:
        action_only = only(labelled, slice(0))
    model = model_class(ModelSpec(Settings(), LABELS, labelled.means.shape[1], "", "cpu"))
    hidden = action_only._replace(adverbs=np.full(len(action_only.adverbs), -1))
    model.chosen = model.fit_pooled(labelled, hidden, np.random.default_rng(0))
    return model


def margins(model, rows):
    scores = model.scores_under(rows.means, np.arange(4))
    every = np.arange(len(scores))
    return scores[every, rows.actions, rows.adverbs] - scores[every, rows.actions, rows.adverbs ^ 1]


def accuracy(model, rows):
    return np.mean(margins(model, rows) > 0)


def test_logistic_regression_agrees_with_scikit_learn():
    features = normal(0, 200, 5)
    is_positive = features[:, 0] + normal(1, 200) > 0.8
    theirs = LogisticRegression(C=0.1, class_weight="balanced", tol=1e-8).fit(features, is_positive)
    expected = np.append(theirs.coef_, theirs.intercept_)
    np.testing.assert_allclose(logistic_regression(features, is_positive, 10), expected, atol=5e-3)


@pytest.mark.parametrize("width", [5, 80])
def test_ridge_agrees_with_scikit_learn_with_more_rows_or_more_columns(width):
    features = normal(0, 40, width)
    targets = normal(1, 40, 2)
    weights = 1 + np.arange(40) % 3
    theirs = Ridge(3, fit_intercept=False).fit(features, targets, weights)
    np.testing.assert_allclose(ridge(features, targets, weights, [1, 3])[:, :, 1], theirs.coef_.T, atol=1e-4)


@pytest.mark.parametrize("centre_count", [40, 12])
def test_kernel_ridge_is_exact_where_the_centres_span_the_rows(centre_count):
    features = normal(0, 40, 4)
    kernel = features @ features.T
    targets = normal(1, 40, 2)
    weights = 1 + np.arange(40) % 3
    centres = np.random.default_rng(0).permutation(40)[:centre_count]
    theirs = KernelRidge(2, kernel="precomputed").fit(kernel.copy(), targets, weights).predict(kernel)
    coefficients = kernel_ridge(kernel[:, centres], centres, targets, weights, [2])[:, :, 0]
    np.testing.assert_allclose(kernel[:, centres] @ coefficients, theirs, atol=1e-3)


@pytest.mark.parametrize("apart", [1, 20])
def test_the_factored_sums_equal_the_kernel_under_each_action(apart):
    offsets = apart * normal(0, 3, 6)
    clips = offsets[np.arange(9) % 3] + normal(1, 9, 6)
    kernel = Kernel(np.array([4, 0, 2]), np.float32([0.5, 0.3, 0.4]), normal(2, 7, 3) / 2, np.arange(7) % 3)
    kinship = action_kinship(offsets)
    coefficients = normal(3, 7, 2)
    sums = kernel.sums_under_each_action(clips, offsets, kinship, coefficients)
    for action in range(3):
        plain = kernel.between(clips - offsets[action], np.full(9, action), kinship) @ coefficients
        np.testing.assert_allclose(sums[:, action], plain, atol=1e-3)


def test_a_fold_holds_out_whole_videos_and_each_row_once():
    videos = np.arange(60) // 3 * 7
    folds = list(held_out_folds(videos, np.random.default_rng(0)))
    assert len(folds) == 5 and (np.sum(folds, 0) == 1).all()
    assert not any(set(videos[fold]) & set(videos[~fold]) for fold in folds)


@pytest.mark.parametrize(("count", "width", "strength"), [(30, 136, 3), (30, 2048, 6), (400, 20, 1)])
def test_the_blend_is_no_worse_than_the_probe_where_a_plane_is_right(count, width, strength):
    labelled = make_rows(count, 1, width, strength)
    test = make_rows(1000, 2, width, strength)
    of_probe = accuracy(fitted(LinearProbe, labelled), test)
    assert of_probe > 0.55 and accuracy(fitted(Blend, labelled), test) > of_probe - 0.01


def test_the_blend_learns_a_manner_that_differs_by_action():
    labelled = make_rows(400, 1, flipped_action=0)
    test = make_rows(1000, 2, flipped_action=0)
    assert accuracy(fitted(Blend, labelled), test) > 0.85 > 0.75 > accuracy(fitted(LinearProbe, labelled), test)


def test_the_blend_falls_back_on_the_actions_leaning_where_the_clips_say_nothing():
    def leaning(seed):
        rows = make_rows(1200, seed, strength=0)
        return only(rows, (rows.actions % 2 == rows.adverbs % 2) | (np.arange(1200) % 9 == 0))

    assert accuracy(fitted(Blend, leaning(1)), leaning(2)) > 0.85


@pytest.mark.parametrize("change", [lambda means: 1000 * means, np.zeros_like, lambda means: means + 4])
def test_action_only_clips_of_another_kind_do_no_harm(change):
    labelled = make_rows(60, 1)
    others = make_rows(300, 3)
    test = make_rows(1000, 2)
    with_others = fitted(Blend, labelled, others._replace(means=change(others.means)))
    assert with_others.chosen["action_only_clips"] == "of another domain"
    assert accuracy(with_others, test) > accuracy(fitted(Blend, labelled), test) - 0.01


def test_action_only_clips_of_the_target_undo_its_shift_and_leave_the_source_alone():
    def shifted(rows):
        return rows._replace(means=rows.means + 3)

    labelled = make_rows(200, 1)
    test = make_rows(1000, 2)
    adapted = fitted(Blend, labelled, shifted(make_rows(200, 3)))
    assert accuracy(fitted(Blend, labelled), shifted(test)) < 0.7
    assert accuracy(adapted, shifted(test)) > 0.88 and accuracy(adapted, test) > 0.88


def test_action_only_clips_like_the_labelled_ones_make_the_means_surer():
    labelled = make_rows(16, 1, strength=3)
    test = make_rows(1000, 2, strength=3)
    helped = fitted(Blend, labelled, make_rows(400, 3, strength=3))
    assert helped.chosen["action_only_clips"] == "like the labelled clips"
    assert accuracy(helped, test) > accuracy(fitted(Blend, labelled), test)


@pytest.mark.parametrize("model_class", [Blend, LinearProbe])
@pytest.mark.parametrize("fault", ["one row", "one video", "one adverb", "constant", "huge column"])
def test_odd_training_rows_give_finite_scores(model_class, fault):
    rows = make_rows(40, 1)
    odd = {
        "one row": only(rows, slice(1)),
        "one video": rows._replace(videos=np.zeros(40, int)),
        "one adverb": only(rows, rows.adverbs == 1),
        "constant": rows._replace(means=np.ones_like(rows.means)),
        "huge column": rows._replace(means=rows.means * np.float32([1e9] + [1] * 19)),
    }[fault]
    model = fitted(model_class, odd, make_rows(40, 3))
    far = 1e6 * rows.means
    assert np.isfinite(model.scores_under(far, np.arange(-1, 4))).all()
    assert np.isfinite(model.action_scores(far)).all()

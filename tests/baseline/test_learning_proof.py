"""A small `make demo-train`: from rendered pixels to a model that beats the priors only if its labels are true."""

from needs import ROOT


def test_it_learns_from_motion_and_not_from_shuffled_labels(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from demo_train import demonstrate

    counts = {"train": 6, "validation": 1, "test": 6}
    results = demonstrate(tmp_path / "demo", counts, actions=["slide", "spin"])
    assert {prior["antonym_accuracy_macro"] for prior in results["true"]["priors"].values()} == {0.5}
    assert results["true"]["antonym_accuracy_macro"] > 0.9
    # Three standard errors of 72 tosses of a coin.
    assert abs(results["shuffled"]["antonym_accuracy_macro"] - 0.5) < 0.18

"""Train the judge of speech, and write its weights into the package.

GRADED is the table of graded mentions that `benchmarks/narration.py --tuning` writes.
"""

import argparse
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import vstack
from scipy.special import logit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from adverb_mining import resources
from adverb_mining.corpora.clip_columns import TableOptions
from adverb_mining.corpora.locating import locate
from adverb_mining.corpora.sources import read_corpora
from adverb_mining.mining.attachment import repaired_verb
from adverb_mining.mining.miner import Miner
from adverb_mining.mining.spoken.features import features_of
from adverb_mining.mining.syntax import Candidate
from adverb_mining.vocabulary.recipe import load_recipe

COMMENTARY = Path(__file__).with_name("commentary.txt")
"""Model-written lines whose pairs are all true. How-to videos seldom mean "runs fast" or "outside" literally."""
COMMENTARY_WEIGHT = 2
SAMPLE_WEIGHT = 0.5
"""The bundled sample, which is model-written too, stands for speech that describes what others do."""
CHANCE_OF_GRADE = {"right": 1.0, "doubtful": 0.5, "wrong": 0.0}
LEAST_CHANCE = 0.79
"""The judge keeps a pair that it gives this chance. It was chosen by cross-validation over the tuning videos."""
INVERSE_PENALTY = 0.3
FEWEST_USES = 2
THOUSANDTHS = 1000


def mentions_with_features(captions: Iterable[str]) -> pd.DataFrame:
    """Return each pair of the `captions` that reaches the judge, with its features."""
    texts = sorted(set(captions))
    recipe = load_recipe()
    other_rules = [rule for rule in recipe.rules if rule != "spoken-doubt"]
    miner = Miner(replace(recipe, rules=other_rules), spoken=True)
    rows = []
    for text, doc, wording in zip(texts, miner.pipeline.parse(texts), miner.screen.wordings(texts), strict=True):
        for finding in miner.judge(doc, wording):
            if finding.rejected_by:
                continue
            verb = doc[finding.position]
            same_words = [word for word in doc if word.lower_ == finding.adverb]
            adverb = next(word for word in same_words if repaired_verb(word, miner.lists) == verb)
            rows.append([text, finding.action, finding.adverb, features_of(Candidate(verb, adverb), miner.lists)])
    return pd.DataFrame(rows, columns=["caption", "action", "adverb", "features"])


def examples(graded: pd.DataFrame) -> pd.DataFrame:
    """Return the features, the chance and the weight of the `graded` mentions and of the model-written ones."""
    real = mentions_with_features(graded.caption).merge(graded)
    commentary = mentions_with_features(COMMENTARY.read_text("utf-8").splitlines())
    sample = mentions_with_features(sample_captions())
    return pd.concat(
        [
            real.assign(chance=real.grade.map(CHANCE_OF_GRADE), weight=1),
            commentary.assign(chance=1.0, weight=COMMENTARY_WEIGHT),
            sample.assign(chance=1.0, weight=SAMPLE_WEIGHT),
        ]
    )


def sample_captions() -> Iterator[str]:
    """Yield the captions of the bundled sample."""
    for reading in read_corpora(locate(["sample"]), TableOptions()):
        for batch in reading.batches():
            yield from batch["caption"].to_pylist()


def fit(examples: pd.DataFrame) -> tuple[int, dict[str, int]]:
    """Return the threshold, and the weight of each feature, in thousandths of the log-odds of the `examples`."""
    vectorizer = CountVectorizer(analyzer=list, min_df=FEWEST_USES)
    matrix = vectorizer.fit_transform(examples.features)
    # Each example stands once as true and once as false, so that a doubtful one can count half each way.
    is_true = np.repeat([True, False], len(examples))
    shares = np.concatenate([examples.weight * examples.chance, examples.weight * (1 - examples.chance)])
    model = LogisticRegression(C=INVERSE_PENALTY, tol=1e-6, max_iter=1000)
    model.fit(vstack([matrix, matrix]), is_true, shares)
    weights = {}
    for feature, weight in zip(vectorizer.get_feature_names_out(), model.coef_[0], strict=True):
        weights[feature] = round(THOUSANDTHS * weight)
    return round(THOUSANDTHS * (logit(LEAST_CHANCE) - model.intercept_[0])), weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graded", type=Path)
    threshold, weights = fit(examples(pd.read_csv(parser.parse_args().graded, keep_default_na=False)))
    resources.SPEECH_JUDGE.write_text(json.dumps({"threshold": threshold, "weights": weights}, indent=0) + "\n")

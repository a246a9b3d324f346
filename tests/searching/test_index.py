import numpy as np
import pytest
from sklearn.metrics import average_precision_score

from adverb_mining import InputError
from adverb_mining.searching.index import Index, NoConceptFits
from adverb_mining.searching.ranking import RankingSettings

NAMES = ["HorseRiding", "horse_race", "Guitar", "stir", "stir slowly", "stir quickly", "turn on tap", "turn off tap"]


@pytest.fixture
def make(glove):
    def index(names=NAMES, scores=None, **options):
        scores = np.random.default_rng(0).random((200, len(names))) if scores is None else scores
        return Index([str(number) for number in range(len(scores))], names, scores, glove, **options)

    return index


def order(ranking):
    return [int(clip) for clip in ranking.clips["clip_id"].to_pylist()]


def used(ranking):
    return ranking.concepts["concept"].to_pylist()


@pytest.mark.parametrize("sentence", ["HorseRiding", "a video of someone riding a horse", "she rides horses"])
def test_a_named_concept_gives_its_own_order(make, sentence):
    index = make()
    assert order(index.search(sentence)) == np.argsort(-index.scores.matrix[:, 0]).tolist()


@pytest.mark.parametrize(
    ("sentence", "first", "never"),
    [
        ("someone slowly stirring a pot", "stir slowly", "stir quickly"),
        ("stirring a pot fast", "stir quickly", "stir slowly"),
        ("stirring, but not too slowly", "stir quickly", "stir slowly"),
        ("he isn't stirring quickly", "stir slowly", "stir quickly"),
        ("turn on the tap", "turn on tap", "turn off tap"),
        ("turn the tap off", "turn off tap", "turn on tap"),
        ("stirring in a pot", "stir", "Guitar"),
    ],
)
def test_an_adverb_is_never_taken_for_its_antonym(make, sentence, first, never):
    ranking = make().search(sentence)
    assert used(ranking)[0] == first
    assert never not in used(ranking)
    assert ranking.concepts["weight"][0].as_py() > 0.8


def test_adverbs_that_were_not_asked_for_or_not_found(make):
    assert used(make().search("stirring")) == ["stir"]
    assert used(make(NAMES[4:]).search("stirring"))[:2] == ["stir slowly", "stir quickly"]
    assert make().search("stirring softly").notes[0].startswith("No main concept says gently")


def test_a_runs_actions_are_found_by_any_verb_of_their_cluster(make):
    assert used(make(["mix", "mix slowly", "ride"], are_clusters=True).search("whisking slowly"))[0] == "mix slowly"


@pytest.mark.parametrize("sentence", ["tax", "someone", "???", "qwerty", "tax rose quickly", "slowly"])
def test_a_sentence_that_nothing_fits_gets_no_ranking(make, sentence):
    with pytest.raises(NoConceptFits, match="No concept fits"):
        make().search(sentence)


def test_the_antonym_alone_is_no_fit_at_any_cut_off(make):
    with pytest.raises(NoConceptFits):
        make(["stir quickly"]).search("stir slowly", min_relevance=0)


def test_a_concept_may_be_an_adverb_alone(make):
    assert used(make(["slowly", "quickly", "Guitar"]).search("slow")) == ["slowly"]


def test_an_unreliable_classifier_loses_its_say(make):
    rng = np.random.default_rng(0)
    truth = rng.random(2000) < 0.2
    scores = np.where(truth[:, None], [2, 2, 2, 0], 0) + rng.normal(size=(2000, 4))
    index = make(["saddle", "stable", "rodeo", "saddle stable"], scores * [1, 100, 0.01, 1000])
    weighted = index.search("equine", settings=RankingSettings(sharpness=0, spectral=True))
    unweighted = index.search("equine", settings=RankingSettings(sharpness=0, spectral=False))
    reliability = dict(zip(used(weighted), weighted.concepts["reliability"].to_pylist(), strict=True))
    assert reliability.pop("saddle stable") == pytest.approx(0, abs=0.08)
    assert list(reliability.values()) == pytest.approx([0.62] * 3, abs=0.06)
    ours = average_precision_score(truth[order(weighted)], weighted.clips["score"])
    plain = average_precision_score(truth[order(unweighted)], unweighted.clips["score"])
    assert ours > plain + 0.02


def test_a_clips_total_does_not_change_its_rank(make):
    rng = np.random.default_rng(0)
    scores = rng.random((200, len(NAMES)))
    scaled = scores * rng.choice([0.125, 1, 8], (200, 1))
    assert order(make(scores=scores).search("pony")) == order(make(scores=scaled).search("pony"))


def test_gaps_zeros_and_constant_columns(make):
    scores = np.array([[0.9, 0.5, np.nan], [np.nan, 0.5, np.nan], [0, 0.5, np.nan], [0.8, 0.5, np.nan]])
    index = make(["horse", "pony", "Guitar"], scores)
    ranking = index.search("pony")
    assert order(ranking) == [0, 3, 2, 1]
    assert ranking.clips["score"].null_count == 1
    assert ranking.notes[-1].endswith("come last: 1.")
    assert ranking.notes[0] == "pony gives every clip the same score."
    assert ranking.concepts["reliability"].to_pylist() == [None]
    with pytest.raises(NoConceptFits, match="same score"):
        index.search("guitar")


def test_one_clip_is_ranked(make):
    assert order(make(scores=np.ones((1, len(NAMES)))).search("pony")) == [0]


def test_bad_input_is_refused(make):
    with pytest.raises(InputError, match="shape"):
        make(scores=np.ones((3, 2)))
    with pytest.raises(InputError, match="infinite"):
        make(["horse"], [[1.0], [-np.inf]])
    for sentence in (" ", "horse " * 500):
        with pytest.raises(InputError, match="The sentence"):
            make().search(sentence)

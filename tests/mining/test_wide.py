"""The recipe `wide`, on model-written sentences."""

import shutil

import pandas as pd
import pytest

import adverb_mining
from adverb_mining import resources
from adverb_mining.dataset.annotation_files import read_annotations
from adverb_mining.errors import InputError
from adverb_mining.mining.shards import make_job
from adverb_mining.vocabulary.kinds import load_kinds
from adverb_mining.vocabulary.recipe import load_recipe

FOUND = {
    "A man walks at a slow pace.": "walk:slowly/phrase",
    "With great care, she lifts the vase.": "raise:carefully/phrase",
    "He hits the ball over and over again.": "hit:continuously/phrase",
    "He runs at a fairly slow speed.": "run:slowly/phrase",
    "Mix on high speed until smooth.": "mix:quickly/phrase",
    "Give the onion a rough chop.": "cut:coarsely/adjective",
    "Slice it really thin.": "cut:finely/adverb",
    "He talks in a low voice.": "talk:quietly/phrase",
    "She gives it a gentle push.": "press:gently/adjective",
    "He takes quick steps.": "step:quickly/adjective",
    "The car makes a left turn.": "turn:left/adjective",
    "A man shouts.": "talk:loudly/verb",
    "The woman whispers to her friend.": "talk:quietly/verb",
    "A boy sprints across the field.": "run:quickly/verb",
    "A couple strolls along the beach.": "walk:slowly/verb",
    "He slams the door.": "close:firmly/verb",
    "He slams his fist on the table.": "hit:firmly/verb",
    "She jogs quickly.": "run:quickly/adverb",
    "A man runs fast and jumps.": "run:quickly/adverb",
    "Gently toss the salad.": "mix:gently/adverb",
    "He turns left.": "turn:left/adverb",
    "The car turns right at the corner.": "turn:right/adverb",
    "She takes a step to her right.": "step:right/phrase",
    "Cars are moving left to right.": "move:right/phrase",
    "She walks towards the left.": "walk:left/phrase",
    "He stirs it counter-clockwise.": "mix:counterclockwise/adverb",
    "He walks in an anti clockwise direction.": "walk:counterclockwise/phrase",
    "He walks in a circle clockwise.": "walk:circularly/phrase walk:clockwise/adverb",
    "She walks towards the camera.": "walk:towards/adverb",
    "He runs away from the dog.": "run:away/adverb",
    "peel the onion finely chop it": "cut:finely/adverb",
    "Cut the garlic roughly.": "cut:coarsely/adverb",
    "He pushes her roughly.": "press:firmly/adverb",
    "Wrap the dough tightly in plastic.": "cover:tightly/adverb",
    "Cover loosely with foil.": "cover:loosely/adverb",
}
NOTHING = [
    "A man runs in slow motion.",
    "The video is played at high speed.",
    "He does not walk at a slow pace.",
    "He walks, but not at a slow pace.",
    "He never gives it a gentle push.",
    "He walks with no quick steps.",
    "He speaks without shouting.",
    "Nobody shouts.",
    "He is about to sprint.",
    "He doesn't turn left.",
    "He runs a sprint.",
    "He performs a slam dunk.",
    "He drills with a high speed drill.",
    "He jumps over and over the fence.",
    "Take these quick steps to reset it.",
    "The train chugs along.",
    "He slams on the brakes.",
    "She wipes the counter clockwise.",
    "Critics slam the film.",
    "He takes a quick look.",
    "He takes care of the dog.",
    "The man left the room.",
    "He turns and left the room.",
    "He moves his left hand.",
    "He moves the box to his left hand.",
    "He moves left and right.",
    "He stands to the left.",
    "The man to the left walks.",
    "He turns right after the song.",
    "He jumps right into the pool.",
    "He does it right.",
    "It looks right.",
    "He throws away the trash.",
    "They sit in a circle.",
    "Add the finely chopped onion.",
    "He stirs it as well.",
    "She goes outside.",
]


@pytest.fixture(scope="module")
def mentions():
    """The mentions of each sentence above."""
    texts = [*FOUND, *NOTHING]
    miner = make_job("wide", None, None).miner()
    passes = miner.screen.passes(texts)
    found = {text: [] for text in texts}
    for number, finding in miner.mine(texts):
        assert passes[number]
        found[texts[number]].append(f"{finding.clustered_action}:{finding.clustered_adverb}/{finding.evidence}")
    return {text: " ".join(pairs) for text, pairs in found.items()}


def test_manner_in_other_words_is_found(mentions):
    assert {text: mentions[text] for text in FOUND} == FOUND


def test_other_senses_and_denials_give_nothing(mentions):
    assert {text: mentions[text] for text in NOTHING} == dict.fromkeys(NOTHING, "")


def test_a_finding_has_the_captions_words_and_the_verbs_position():
    sentence = "He walks At A Slow Pace and then turns counter-clockwise"
    walk, turn = adverb_mining.explain(sentence, recipe="wide").candidates
    assert (walk.adverb, walk.position) == ("at a slow pace", 1)
    assert (turn.adverb, turn.position) == ("counter-clockwise", 8)


def test_every_cluster_has_an_antonym_and_a_kind_and_every_name_is_known():
    recipe = load_recipe("wide")
    vocabulary = recipe.vocabulary
    clusters = set(vocabulary.adverbs.values())
    assert clusters == vocabulary.antonyms.keys() == load_kinds(vocabulary.antonyms).keys()
    for name, others in recipe.only_with.items():
        assert set(others) <= (set(vocabulary.actions.values()) if name in clusters else clusters)


def test_a_folder_copied_before_the_recipe_existed_can_use_it(tmp_path):
    for name in ("verbs.toml", "adverbs.toml", "antonyms.toml"):
        shutil.copy(resources.CLUSTERS / name, tmp_path)
    (tmp_path / "kinds.toml").write_text('manner = ["slowly"]\n')
    kinds = load_kinds(load_recipe("wide", tmp_path).vocabulary.antonyms, tmp_path)
    assert (kinds["left"], kinds["finely"], kinds["quickly"]) == ("direction", "manner", "manner")
    assert "outdoor" not in kinds


def test_a_users_own_pair_wins_over_the_recipes(tmp_path):
    (tmp_path / "adverbs.toml").write_text('cw = ["clockwise"]\nccw = ["counterclockwise"]\n')
    (tmp_path / "antonyms.toml").write_text('cw = "ccw"\n')
    antonyms = load_recipe("wide", tmp_path).vocabulary.antonyms
    assert "clockwise" not in antonyms and "left" in antonyms
    (finding,) = adverb_mining.explain("He turns counter-clockwise", recipe="wide", clusters=tmp_path).candidates
    assert finding.clustered_adverb == "ccw"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "mine"', "extends itself"),
        ('extends = "nothing"', "No recipe is named 'nothing'"),
        ('extends = "clean"\nevidence.noun.slowly = ["[a b]"]', "noun is no kind of evidence"),
        ('extends = "clean"\nevidence.phrase.slowly = "[a b]"', "not a list of patterns"),
        ('extends = "clean"\nevidence.phrase.slowly = ["a b"]', "square brackets"),
        ('extends = "clean"\nevidence.phrase.slowly = ["[a? b?]"]', "too many words are optional"),
        ('extends = "clean"\nevidence.phrase.slowy = ["[a b]"]', "evidence for slowy, which no adverb cluster lists"),
        ('extends = "clean"\nadverbs.new.madly = ["madly"]', "madly has no antonym"),
        ('extends = "clean"\nsenses.flies = "fly"', "no sense is named flies"),
    ],
)
def test_a_faulty_recipe_is_named(tmp_path, text, message):
    (tmp_path / "recipes").mkdir()
    (tmp_path / "recipes/mine.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        adverb_mining.explain("A man runs", recipe="mine", clusters=tmp_path)


def test_the_new_pairs_are_known_in_a_table_that_names_no_antonyms(tmp_path):
    (tmp_path / "t.csv").write_text("clip_id,action,adverb\na,turn,left\nb,run,slowly\n")
    (corpus,) = read_annotations([tmp_path / "t.csv"])
    assert (corpus.antonyms["right"], corpus.kinds["left"]) == ("left", "direction")
    assert "finely" not in corpus.antonyms


def test_the_evidence_reaches_every_file_but_the_action_only_part(tmp_path):
    sentences = ["A man sprints", "A man jogs", "He runs at a slow pace", "He turns left", "He turns right"]
    rows = [(f"clip{number}", f"{sentences[number % 5]}.") for number in range(200)]
    rows.append(("clip0", "The man runs fast."))
    pd.DataFrame(rows, columns=["clip_id", "caption"]).to_csv(tmp_path / "t.csv", index=False)
    adverb_mining.build(tmp_path / "t.csv", tmp_path / "out", recipe="wide", workers=1)
    adverb_mining.export(tmp_path / "out", tmp_path / "csv", format="csv")

    annotations = pd.read_parquet(tmp_path / "out/annotations/t.parquet").set_index("clip_id")
    assert annotations.evidence.value_counts().to_dict() == {"adverb": 81, "verb": 79, "phrase": 40}
    assert annotations.loc["clip0", ["adverb", "caption_count"]].tolist() == ["fast", 2]
    test = pd.read_csv(tmp_path / "csv/t-seen-20pct/test.csv")
    assert set(test.evidence) == {"adverb", "verb", "phrase"}
    assert set(test.clustered_adverb) == {"quickly", "slowly", "left", "right"}
    unlabelled = pd.read_parquet(tmp_path / "out/splits/t-seen-20pct/unlabelled.parquet")
    assert "evidence" not in unlabelled and set(unlabelled.action) == {"run", "turn"}
    assert set(pd.read_csv(tmp_path / "csv/t-seen-20pct/unlabelled.csv").action) == {"run", "turn"}

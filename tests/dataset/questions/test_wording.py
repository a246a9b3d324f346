import re

import pandas as pd
import pytest
from inputs import saved

import adverb_mining
from adverb_mining import InputError
from adverb_mining.dataset.questions.wording import BUNDLED, load_wording
from adverb_mining.dataset.splits.split import SEEN, Split
from adverb_mining.vocabulary.kinds import load_kinds
from adverb_mining.vocabulary.recipe import bundled_antonyms, load_recipe

ANTONYMS = bundled_antonyms() | {"with_care": "Recklessly", "Recklessly": "with_care", "angrily": "angrily"}
SPLIT = Split("split", SEEN, {}, ANTONYMS, kinds=load_kinds(ANTONYMS))
ACTIONS = sorted(set(load_recipe("wide").vocabulary.actions.values()))
WORDING = load_wording()


def own(tmp_path, text):
    return load_wording(saved(tmp_path, "own.toml", text))


def test_every_pair_has_one_question_and_sentences_that_differ_only_in_the_option():
    pairs = [(adverb, antonym) for adverb, antonym in bundled_antonyms().items() if adverb < antonym]
    for action in ACTIONS:
        for pair in pairs:
            first, second = (WORDING.option(action, adverb, SPLIT) for adverb in pair)
            sentence, foil = (WORDING.sentence(action, adverb, SPLIT) for adverb in pair)
            assert first != second
            places = [match.span() for match in re.finditer(rf"\b{first}\b", sentence)]
            assert foil in [sentence[:start] + second + sentence[end:] for start, end in places]
            assert re.fullmatch(r"[A-Z][a-z]*( [a-z-]+)+\.", sentence)
            assert WORDING.question(action, pair[0], SPLIT) == WORDING.question(action, pair[1], SPLIT)


def test_every_bundled_cluster_is_listed_and_every_special_case_is_of_a_known_word(caplog):
    WORDING.warn_of_names(ACTIONS, ANTONYMS)
    assert not caplog.text
    (sections,) = WORDING.files
    for name, phrases in sections.items():
        assert {*phrases.actions, *(action for action, _ in phrases.options)} <= set(sections[""].actions)
        if "/" in name and name != "gently/vigorously":
            adverb, antonym = name.split("/")
            assert ANTONYMS[adverb] == antonym


def test_every_published_action_is_listed(shared, caplog):
    actions = set(pd.read_csv(shared / "data/air/train_df.csv")["clustered_verb"])
    for path in (shared / "data/published/datasets").glob("*/annotations.csv"):
        actions.update(pd.read_csv(path)["clustered_action"])
    assert len(actions) > 150
    WORDING.warn_of_names(actions, ANTONYMS)
    assert not caplog.text


@pytest.mark.parametrize(
    ("action", "adverb", "question", "sentence"),
    [
        ("cut", "slowly", "someone cuts something. In what manner?", "Someone cuts something slowly."),
        ("play", "indoor", "someone plays. Where does this happen?", "Someone plays indoors."),
        ("look", "upwards", "someone looks. In which direction?", "Someone looks up."),
        ("melt", "partially", "something melts. To what extent?", "Something melts partially."),
        ("fall", "accidently", '"Someone falls ___."', "Someone falls accidentally."),
        ("twist", "off", '"Someone screws something ___."', "Someone screws something off."),
        ("squat", "downwards", "someone moves in a squat. In which direction?", "Someone moves down in a squat."),
        ("walk", "with_care", '"Someone walks ___."', "Someone walks with care."),
        ("walk", "angrily", '"Someone walks ___."', "Someone walks angrily."),
    ],
)
def test_the_question_suits_the_adverb(action, adverb, question, sentence):
    assert WORDING.question(action, adverb, SPLIT).endswith(question)
    assert WORDING.sentence(action, adverb, SPLIT) == sentence


@pytest.mark.parametrize(
    ("action", "clause"),
    [
        ("weld", "Someone welds"),
        ("waves", "Someone waves"),
        ("focus", "Someone focuses"),
        ("ring", "Someone rings"),
        ("Cutting", "Someone cuts something"),
        ("pick_up", "Someone picks something up"),
        ("sit-down", "Someone sits down"),
        ("stir-fry", "Someone stir-fries something"),
        ("ice skate", "Someone ice skates"),
        ("play guitar", "Someone plays guitar"),
        ("HorseRiding", "Someone is horse riding"),
        ("chopping onions", "Someone is chopping onions"),
        ("rain", "It rains"),
        ("c012", 'Someone does "c012"'),
        ("{adverb}", 'Someone does "{adverb}"'),
    ],
)
def test_a_users_own_action(action, clause):
    assert WORDING.sentence(action, "slowly", SPLIT) == f"{clause} slowly."


def test_a_partial_file_overrides_even_the_bundled_special_cases(tmp_path):
    wording = own(
        tmp_path,
        """
        sentence = "a video in which {action}"
        actions.look = "a cat {adverb} stares."
        ["slowly/quickly"]
        question = "How fast?"
        options = { "at a crawl/at speed" = ["drive"] }
        """,
    )
    assert wording.sentence("look", "upwards", SPLIT) == "A video in which a cat up stares"
    assert wording.question("look", "upwards", SPLIT) == "In the video, a cat stares. In which direction?"
    assert wording.question("cut", "quickly", SPLIT) == "How fast?"
    assert wording.option("drive", "quickly", SPLIT) == "at speed"
    assert wording.option("cut", "quickly", SPLIT) == "quickly"
    assert wording.option("cut", "indoor", SPLIT) == "indoors"


def test_unlisted_actions_and_misspelt_names_are_reported(tmp_path, caplog):
    wording = own(tmp_path, 'actions.wlak = "someone strolls"\nactions.forge = "a smith forges"\nadverbs.on = "atop"')
    wording.warn_of_names(["weld", "forge", "cut"], ["slowly"])
    assert 'No wording for weld ("welds").' in caplog.text
    assert "no row has wlak." in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[action]\ncut = 'x'", "action is no setting or section"),
        ("cut = 'someone cuts'", r"A clause goes under \[actions\]"),
        ("question = 'Is it {adverb}?'", "{adverb} cannot stand here. Use {action} or {gapped}"),
        ("question = 'How is {action done?'", "brace without its partner"),
        ("sentence = 'A video.'", "Put {action} in it"),
        ("[adverbs]\nslowly = ''", "slowly: has no text"),
        ("[actions]\ncut = ['a', 'b']", "cut: has no text"),
        ("[actions]\nquestion = 'How does {action}?'", "Move it above the heading"),
        ("actions = 'cut'", "not a table"),
        ("[manner]\nquestoin = 'How?'", "manner: questoin is not a setting"),
        ("[manner.options]\n'a/b' = ['cut']", "options is not a setting"),
        ("['on/on']", "not two different adverbs"),
        ("['on/off']\n['off/on']", "two sections"),
        ("['on/off'.options]\nonto = ['jump']", "not two different adverbs"),
        ("['on/off'.options]\n'a/b' = 'jump'", "not a list"),
        ("['on/off'.options]\n'a/b' = ['jump']\n'c/d' = ['jump']", "jump is on two lines"),
        ("[actions]\ncut = someone cuts", "line 2"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, text, message):
    with pytest.raises(InputError, match=rf"own\.toml.*{message}"):
        own(tmp_path, text)


def test_clusters_copy_gives_a_file_to_edit(tmp_path):
    adverb_mining.copy_clusters(tmp_path)
    assert (tmp_path / "wording.toml").read_bytes() == BUNDLED.read_bytes()
    for path in (tmp_path, tmp_path / "absent.toml"):
        with pytest.raises(InputError, match=r"not a file.*wording\.toml"):
            load_wording(path)

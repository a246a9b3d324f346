"""Each rule by name, on model-written sentences."""

from functools import cache

import pytest

from adverb_mining import explain
from adverb_mining.mining.explanation import explain_sentence
from adverb_mining.mining.miner import Miner
from adverb_mining.mining.spoken.rules import SPOKEN_RULES
from adverb_mining.vocabulary.recipe import load_recipe

REJECTED = {
    "not-a-manner": ["The boy almost falls.", "People randomly walk by."],
    "two-directions": ["She moves the brush back and forth.", "Kids jump up and down.", "A dog runs in and out."],
    "fixed-phrase": [
        "A man hangs upside down.",
        "A girl talks out loud.",
        "They play a fast paced game.",
        "She stretches her lower back.",
    ],
    "negated-adverb": ["He walks but not very quickly."],
    "adverb-sense": ["He cuts roughly ten slices.", "The ball lands roughly in the middle."],
    "not-an-adverb": ["A man holds a hard hat.", "She washes his back."],
    "preposition": ["She puts eggs inside a bowl.", "A man walks down the street.", "He sits on a chair."],
    "back-as-return": ["He walks back to the table."],
    "idle-particle": ["A woman sits down.", "He cuts it up."],
    "not-a-verb": ["She saw him outside."],
    "verb-sense": [
        "The race takes place outdoors.",
        "He accidentally sets his hair on fire.",
        "He quickly sets the dog loose.",
        "He quickly brushes off the comment.",
        "She quickly laughs the insult off.",
        "A person is shuffling forward.",
        "He shuffles slowly along the deck.",
    ],
    "negated": [
        "He does not run fast.",
        "He doesn't run fast.",
        "He doesn\u2019t run fast.",
        "he doesnt run fast",
        "He cannot run fast.",
        "She never looks back.",
        "The car no longer moves forward.",
        "Nobody walks slowly.",
        "No one walks slowly.",
        "He neither walks nor runs quickly.",
        "He crosses the bridge without looking down.",
        "She fails to land properly.",
        "He is unable to fold it neatly.",
        "He does not walk or run quickly.",
        "She talks instead of running quickly.",
    ],
    "not-happening": [
        "The skater is about to jump backwards.",
        "A girl nearly falls backwards.",
        "It ends before he can jump in.",
    ],
    "modifies-another-word": ["He holds a partially eaten apple.", "Cook the onions until soft."],
    "inside-a-phrase": ["She jumps with her arms up."],
    "has-object": ["A man is sitting inside car."],
    "verb-and-particle": ["He catches the ball and throws it back.", "He jumps and then sits down."],
    "verb-and-object": [
        "He slowly makes his way to the door.",
        "She quickly takes a picture.",
        "He snaps his fingers quickly.",
        "A person makes two steps forward.",
        "He slowly takes a couple of steps.",
        "The archer slowly draws the bow.",
        "She gently runs her fingers through her hair.",
        "He accidentally sets off the alarm.",
        "She carefully boxes the gifts.",
    ],
    "verb-and-subject": ["The wind blows hard.", "Boats rock with the wind blowing hard.", "The sun sets slowly."],
    "phrasal-verb": [
        "They accidentally set off fireworks.",
        "He slowly turns into a wolf.",
        "A fight breaks out outside.",
    ],
    "verb-and-setting": [
        "An old man shuffles slowly in the room.",
        "Lightly toss the peaches with honey.",
        "A boy dribbles quickly.",
        "Gently toss the salad.",
        "She tosses the noodles gently with the sauce.",
        "Add the dressing and toss gently.",
        "Beat the eggs vigorously.",
        "He gently tosses the okra in a bowl.",
    ],
    "verb-and-adverb": [
        "He opens the box and puts the toy inside.",
        "She holds the camera steadily.",
        "Cut the garlic roughly.",
        "She roughly tears the basil.",
        "He salts the steak heavily.",
    ],
    "place-of-another": [
        "He opens the car door and sits inside.",
        "She pushes a cart with a dog standing inside.",
        "A man sits inside in his car.",
        "A man opens the blinds and looks outside.",
    ],
}
KEPT = {
    "A chef chops an onion very quickly.": "cut:quickly",
    "She folds it slowly and carefully.": "fold:slowly fold:carefully",
    "Slowly, the man opens the door.": "open:slowly",
    "A MAN IS RIDING A BIKE FAST": "ride:quickly",
    "a woman stirs the soup slowly then she pours it carefully": "mix:slowly pour:carefully",
    "He shows how to properly tie a knot.": "secure:properly",
    "A boy looks up.": "look:upwards",
    "She bends down and picks up the ball.": "bend:downwards",
    "He leans back in his chair.": "tilt:backwards",
    "A woman walks in and sits down.": "walk:in",
    "A man is outside cleaning a roof.": "wash:outdoor",
    "Two kids outside playing soccer": "play:outdoor",
    "Outside a man throws a ball.": "throw:outdoor",
    "They sit and talk outside.": "talk:outdoor",
    "He not only runs quickly but also sings.": "run:quickly",
    "He does not stop and runs quickly.": "run:quickly",
    "She does not run but walks slowly.": "walk:slowly",
    "He can't stop laughing loudly.": "laugh:loudly",
    "The girl begins slowly walking.": "walk:slowly",
    "The dog runs faster.": "run:quickly",
    "He shakes the tree violently.": "shake:firmly",
    "A girl is drawing a cat carfully.": "draw:carefully",
    "A dealer shuffles the cards quickly.": "mix:quickly",
    "He gently tosses the apples to his friend.": "throw:gently",
    "She gently brushes off the snow.": "brush:gently",
    "He gently tosses the ball.": "throw:gently",
    "She quickly tosses the lettuce into the bin.": "throw:quickly",
    "A cook quickly tosses the pancake in the pan.": "throw:quickly",
    "He beats the drum loudly.": "hit:loudly",
    "He pushes the boy roughly.": "press:firmly",
    "She carefully sets the vase on the table.": "set:carefully",
    "He leaves the car, enters the house and sits inside.": "sit:indoor",
    "Two boys are inside playing with a box.": "play:indoor",
}


@cache
def miner(recipe):
    return Miner(load_recipe(recipe))


def candidates(sentence, recipe="clean"):
    return explain_sentence(sentence, miner(recipe)).candidates


def pairs(sentence, **options):
    kept = set()
    for finding in candidates(sentence, **options):
        if not finding.rejected_by:
            kept.add(f"{finding.clustered_action}:{finding.clustered_adverb}")
    return kept


def rejected_examples():
    for rule, sentences in REJECTED.items():
        for sentence in sentences:
            yield rule, sentence


def test_every_rule_has_examples():
    assert [*REJECTED, *SPOKEN_RULES] == load_recipe().rules


@pytest.mark.parametrize(("rule", "sentence"), list(rejected_examples()))
def test_a_rule_rejects(rule, sentence):
    verdicts = {finding.rejected_by for finding in candidates(sentence)}
    assert rule in verdicts
    assert None not in verdicts


@pytest.mark.parametrize("sentence", KEPT)
def test_what_is_kept(sentence):
    assert pairs(sentence) == set(KEPT[sentence].split())


def test_the_paper_recipe_is_the_papers_rule():
    assert pairs("The boy almost falls.", recipe="paper") == {"fall:partially"}
    assert pairs("He shakes the tree violently.", recipe="paper") == {"shake:gently"}
    assert [finding.rejected_by for finding in explain("He does not run fast.", recipe="paper").candidates] == [
        "negated-verb"
    ]


def test_explain_shows_the_parse_the_pairs_and_the_reasons(cli):
    shown = cli("explain", "He walks slowly and [bold]never looks back.")
    assert all(text in shown for text in ("advmod", "walk:slowly", "kept", "rejected by negated", "bold"))
    assert "No pair" in cli("explain", "A quiet lake.")

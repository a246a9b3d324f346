import random

import pyarrow as pa
import pytest

from adverb_mining.mining.sentence_ends import LONGEST_SENTENCE
from adverb_mining.mining.sentences import sentences_of_each, sentences_with_pairs

# A bar stands wherever a caption must be cut.
CUTS = [
    "A man runs.| He stops!| Does he fall?| No.",
    "a man runs.| he stops .| then he falls",
    "A man runs.|He stops.|she falls.",
    "He counts to 3.|He jumps 2.5 m, or .5 m more.| 2 men clap.",
    "Mr. Lee and Dr. Wu walk slowly to St. Paul's.| They sit.",
    "Add 2 tbsp. oil, e.g. Greek oil, and stir for 5 min. gently.| Wait 5 min.| Serve it.",
    "The U.S. Army band and J. K. Smith march at 5 a.m. slowly.| He watches T.V.| She runs.",
    "He draws the letter B.| Then he stops.",
    "Player no. 5 runs.| He says no.| She waves.",
    'He shouts "Stop!" loudly.| She says "Go."| He goes (fast.)| She waits (a bit) Calmly.',
    "He shouts \u201cStop!\u201d loudly.| She says \u201cGo.\u201d| He goes.",
    "He walks... slowly\u2026 and stops...| She runs\u2026| He waits.",
    "He types www.example.com slowly.| She waits.",
    "HE WALKS\nSLOWLY.| SHE SITS",
    "0:00 he walks|\n0:05 slowly she sits",
    "He sits.;|She stands.",
    "A man walks\nslowly down\r\nthe street with\nJohn,\nMary and a dog|\nA dog barks|\r\nthe woman waves",
    "He runs|\n\nslowly it gets dark|\r\n\r\nrain falls",
    "Steps|\n1.| stir slowly|\n2)| pour gently|\n(3)| wait",
    "He runs\u3002|She walks.|\u00a0He sits.",
]


@pytest.mark.parametrize("marked", CUTS)
def test_a_caption_is_cut_at_the_ends_of_its_sentences(marked):
    assert sentences_of_each([marked.replace("|", "")]) == [[part.strip() for part in marked.split("|")]]


@pytest.mark.parametrize("bullet", ["\n- ", "\n  * ", " \u2022 ", "\n\u2022", "\r\n\u2013 ", "\n\n## "])
def test_a_bullet_starts_a_sentence_and_is_no_part_of_it(bullet):
    assert sentences_of_each([f"{bullet}runs in{bullet}slowly sits"]) == [["runs in", "slowly sits"]]


@pytest.mark.parametrize("sentence", ["A dog runs after the ball slowly", "a man talks to a woman while she runs fast"])
def test_a_run_on_is_cut_where_its_clauses_start(sentence):
    (sentences,) = sentences_of_each([" ".join([sentence] * 100)])
    assert sentences == [sentence] * 100


def test_a_run_on_with_no_clause_is_cut_between_words():
    (sentences,) = sentences_of_each(["caf\u00e9 " * 3000])
    assert max(len(sentence.encode()) for sentence in sentences) <= LONGEST_SENTENCE
    assert " ".join(sentences).split() == ["caf\u00e9"] * 3000


def test_a_caption_is_cut_alike_whatever_its_neighbours_and_loses_no_letter():
    rng = random.Random(0)
    marks = [*".!?)\"'\n\r ;-\u2022\u2026\u201d\u00e9", "Mr", "A", " he ", "1", "x" * 300]
    captions = ["".join(rng.choices(marks, k=rng.randrange(9))) for _ in range(400)]
    together = sentences_of_each(pa.array(["left out", *captions])[1:])
    assert together == sentences_of_each(captions[::-1])[::-1]
    for caption, sentences in zip(captions, together, strict=True):
        assert list(filter(str.isalnum, "".join(sentences))) == list(filter(str.isalnum, caption))


PARAGRAPH = (
    "He does not run quickly. A dog sprints off. He ran home quickly. She walks at a slow pace. "
    "It turns counter-clockwise. She sings."
)


@pytest.mark.parametrize(
    ("caption", "verb", "adverb", "shown"),
    [
        (PARAGRAPH, "run", "quickly", "He ran home quickly."),
        (PARAGRAPH, "sprint", "sprints", "A dog sprints off."),
        (PARAGRAPH, "walk", "at a slow pace", "She walks at a slow pace."),
        (PARAGRAPH, "turn", "counter clockwise", "It turns counter-clockwise."),
        (PARAGRAPH, "sing", None, "She sings."),
        (PARAGRAPH, "sing", "quickly", PARAGRAPH),
        (PARAGRAPH, None, None, PARAGRAPH),
        (None, "run", "quickly", None),
    ],
)
def test_a_row_shows_the_sentence_that_holds_its_pair(caption, verb, adverb, shown):
    assert sentences_with_pairs([caption], [verb], [adverb]) == [shown]


def test_no_rows_have_no_sentences():
    assert sentences_with_pairs([], [], []) == []

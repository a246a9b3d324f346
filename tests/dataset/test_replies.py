from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adverb_mining.dataset.questions.replies import read_reply

SPEEDS = ["quickly", "slowly"]

# Model-written replies that choose the second option, "slowly". {} stands for its letter, and {other} for the first's.
CHOOSING = [
    "{}",
    "({})",
    "{}.",
    " {}\n",
    "{})",
    "[{}]",
    "**{}**",
    "'{}'",
    "{}. slowly",
    "{}: Slowly.",
    "({}) slowly",
    "{} slowly",
    "{} - slowly",
    "Slowly ({})",
    "slowly",
    "SLOWLY!",
    "The movement is slow.",
    "Option {}",
    "option {} fits best",
    "Answer: {}",
    "**Answer:** {}. slowly",
    "Answer:\n\n{}",
    "The answer is slowly",
    "The answer is {}.",
    "The best answer is: ({})",
    "The correct option is **{}. slowly**.",
    "The answer is most likely ({}), since nothing moves quickly.",
    "I would choose {} because the knife hardly moves.",
    "{} because it does not happen quickly",
    "{} is correct.",
    "{}. The cook could have worked quickly, and chose not to.",
    "{}\n\nExplanation: quickly would mean a blur.",
    "A person is cutting the onion slowly.",
    "A man cuts it slowly, not quickly.",
    "She moves slowly rather than quickly.",
    "It isn\u2019t done quickly. It is done slowly.",
    "Not {other}, but {}.",
    "{other} is wrong, and {} is correct.",
    "I cannot be sure, but it looks as though it is done slowly.",
    "The answer is {other}. Wait, on a second look the answer is {}.",
    "<think>The answer is {other}? It might be done quickly.</think>\n{}",
    "<think>Hm.</think><answer>{}</answer>",
    "It is either quickly or slowly. So $\\boxed{{\\text{{{}}}}}$",
    '{{"answer": "{}", "reason": "it is not done quickly"}}',
    '```json\n{{\n  "answer": "slowly"\n}}\n```',
    "['{}']",
    "{}<|im_end|>",
    "<pad> {}</s>",
    "ASSISTANT: {}",
    "答案是{}",
    "USER: In what manner?\nA. one\nB. two ASSISTANT: {}",
    "user\nIs it done quickly or slowly?\nassistant\n{}",
    "[INST] Quickly or slowly? [/INST] slowly",
    "{}\n\nQuestion: And the next clip?\nAnswer: {other}",
    "Correct answer: {}\nIncorrect answer: {other}",
    "Quickly? No, slowly.",
    "Slowly cutting an onion.",
    "It is done at a slow pace.",
    "It is hard to tell how quickly she cuts, but it seems to be done slowly.",
    "{other}. quickly: no sign of that.\n{}. slowly: yes.\nAnswer: {}",
]


@pytest.mark.parametrize("template", CHOOSING)
def test_a_reply_is_read_in_either_order_and_case(template):
    for options, letter, other in ((SPEEDS, "B", "A"), (SPEEDS[::-1], "A", "B")):
        reply = template.format(letter, letter, other=other)
        assert read_reply(reply, options) == options.index("slowly"), reply
        assert read_reply(reply.lower(), options) == options.index("slowly"), reply


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "C",
        "1",
        "AB",
        "A or B",
        "A/B",
        "Both A and B.",
        "A. slowly",
        "The answer is B. quickly",
        "The answer is either quickly or slowly.",
        "A. quickly\nB. slowly",
        "A person is cutting an onion.",
        "It is a close call.",
        "Neither quickly nor slowly.",
        "not slowly",
        "I cannot tell whether it is done slowly.",
        "I'm sorry, I can't see videos.",
        "He starts quickly and ends slowly.",
        "<think>It looks slow, so the answer is B, although",
        "It is B-roll.",
        "N/A",
        "We can rule out A.",
        "Let's consider option A first. The knife",
        "Quickly scanning the frames, I see that he walks slowly.",
        "It is impossible to tell how quickly he moves.",
        "The video loads slowly, so I cannot judge.",
        "The person in the video is holding a",
    ],
)
def test_a_reply_that_chooses_neither_or_both_is_unreadable(reply):
    assert read_reply(reply, SPEEDS) is None


@pytest.mark.parametrize(
    ("reply", "options", "expected"),
    [
        ("\uff08\uff22\uff09", SPEEDS, 1),
        ("Even so, it is uneven.", ["evenly", "unevenly"], 1),
        ("unevenly", ["evenly", "unevenly"], 1),
        ("It turns counter-clockwise.", ["clockwise", "counterclockwise"], 1),
        ("counter clockwise", ["clockwise", "counter-clockwise"], 1),
        ("He walks backward.", ["forwards", "backwards"], 1),
        ("outdoor", ["indoors", "outdoors"], 1),
        ("A lot.", ["a little", "a lot"], 1),
        ("He looks upwards at it.", ["up", "down"], 0),
        ("Left", ["to the left", "to the right"], 0),
        ("He turns to the right with his left foot.", ["to the left", "to the right"], 1),
        ("She walks away from the camera.", ["towards something", "away from something"], 1),
        ("A in a circle", ["in a circle", "in a straight line"], 0),
        ("in", ["in", "out"], 0),
        ("The man in the pool climbs out.", ["in", "out"], 1),
        ("Based on the video, he takes it off in the clip.", ["on", "off"], 1),
        ("I see a man in a hat.", ["in", "out"], None),
        ("A is right.", ["left", "right"], 0),
        ("The right answer is left.", ["left", "right"], 0),
        ("A man stands to the left of a table.", ["to the left", "to the right"], None),
        ("It's hard to tell.", ["hard", "softly"], None),
        ("Let me look at the video carefully. The man", ["carefully", "carelessly"], None),
        ("After carefully reviewing the video, he does it carelessly.", ["carefully", "carelessly"], 1),
        ("He opens the box in the video carefully.", ["carefully", "carelessly"], 0),
        ("It turns anti-clockwise.", ["clockwise", "counterclockwise"], 1),
        ("If it were A, there would be blur. So B.", SPEEDS, 1),
        ("A. quickly: there is no blur.\nB. slowly: this fits.\n\n**B**", SPEEDS, 1),
        ("c++ (fast)", ["c++ (fast)", "[slow"], 0),
    ],
)
def test_options_that_hold_each_other_or_are_common_words(reply, options, expected):
    assert read_reply(reply, options) == expected


@given(st.lists(st.sampled_from(["slowly", "quickly", "not", "The answer is", ".", ",", "\n", "or", "it", "<think>"])))
def test_a_reply_in_words_means_the_same_in_both_orders(words):
    reply = " ".join(words)
    chosen = read_reply(reply, SPEEDS)
    assert read_reply(reply, SPEEDS[::-1]) == (None if chosen is None else 1 - chosen)


def test_no_reply_of_the_benchmark_is_misread():
    replies = pd.read_csv(Path(__file__).parents[2] / "benchmarks/labels/replies.csv", keep_default_na=False)
    for reply in replies.itertuples():
        option = read_reply(reply.reply, (reply.option_a, reply.option_b))
        assert option is None or "AB"[option] == reply.choice, reply.reply

import pytest

from adverb_mining.dataset.annotation_files import read_annotations
from adverb_mining.mining.marking import marked


@pytest.mark.parametrize(
    ("expected", "verb", "adverb"),
    [
        ("She <ran> very [FAST].", "run", "fast"),
        ("[Slowly], he is <chopping> it", "chop", "slowly"),
        ("He looks around, sits up, then <looks> [up]", "look", "up"),
        ("slowly, and " * 60 + "he <cuts> it [slowly]", "cut", "slowly"),
        ("They [sprint]", "sprint", "sprint"),
        ("It <runs> much [faster]", "run", "fast"),
        ("A man <riding> [fast]", "rid", "fast"),
        ("He <picks> it up [gently]", "pick up", "gently"),
        ("He <backs> [back]", "back", "back"),
        ("A breakfast is eaten", "cook", "fast"),
        ("A stroll, [slowly]", "walk", "slowly"),
        ("He <walks> (a+", "walk", "(b*"),
        ("", "walk", "slowly"),
    ],
)
def test_marks(expected, verb, adverb):
    shapes = {"action": "<{}>", "adverb": "[{}]", None: "{}"}
    caption = expected.translate(dict.fromkeys(map(ord, "<>[]")))
    assert "".join(shapes[role].format(text) for text, role in marked(caption, verb, adverb)) == expected


def test_both_words_are_found_in_nearly_every_published_caption(shared):
    rows = read_annotations([shared / "data/published/datasets/ActivityNet_Adverbs"])[0].rows.to_pylist()
    with_both = 0
    for row in rows:
        roles = {role for _, role in marked(row["caption"], row["action"], row["adverb"])}
        if {"action", "adverb"} <= roles:
            with_both += 1
    assert with_both > 0.995 * len(rows)

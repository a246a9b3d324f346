import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from adverb_mining.audit.answers import read_all_answers, read_answers, record, reviewer_name
from adverb_mining.errors import InputError


def put(folder, reviewer="ann", **changes):
    record(folder, reviewer, lambda _: changes)
    return folder / "answers" / f"{reviewer}.jsonl"


def test_the_latest_answer_counts_and_null_takes_one_back(tmp_path):
    put(tmp_path, a="right", b="unsure", c="right")
    put(tmp_path, a="wrong adverb", c=None)
    assert list(read_answers(tmp_path, " Ann ").items()) == [("b", "unsure"), ("a", "wrong adverb")]


def test_a_write_cut_at_any_byte_is_all_or_nothing_and_the_log_goes_on(tmp_path):
    first = put(tmp_path, a="right").read_bytes()
    log = put(tmp_path, b="right", c="unsure")
    whole = log.read_bytes()
    for length in range(len(first), len(whole) + 1):
        log.write_bytes(whole[:length])
        put(tmp_path, d="right")
        assert "".join(read_answers(tmp_path, "ann")) == ("abcd" if length >= len(whole) - 1 else "ad")


def test_a_line_keeps_the_documented_format(tmp_path):
    line = json.loads(put(tmp_path, a="right", b=None).read_text())
    assert list(line) == ["version", "time", "answers"]
    assert (line["version"], line["answers"]) == (1, {"a": "right", "b": None})


def test_writers_at_once_lose_nothing(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: put(tmp_path, "ann" if n % 3 else "bo", **{str(n): "right"}), range(30)))
    assert {name: len(answers) for name, answers in read_all_answers(tmp_path).items()} == {"ann": 20, "bo": 10}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("<<<<<<< HEAD", "line 2: damaged"),
        (json.dumps({"version": 1, "answers": {"a": "meh"}}), "line 2: unknown answer"),
        (json.dumps({"version": 99, "answers": {}}), "later version"),
    ],
)
def test_a_damaged_log_is_refused_and_left_as_it_is(tmp_path, line, message):
    log = put(tmp_path, a="right")
    damaged = f"{log.read_text()}{line}\n"
    log.write_text(damaged)
    with pytest.raises(InputError, match=message):
        put(tmp_path, b="right")
    assert log.read_text() == damaged


@pytest.mark.parametrize("name", ["", " ", "../ann", "a/b", "a\\b", ".ann", "a" * 41, "a\0", "=1+1"])
def test_a_name_cannot_be_a_path(name):
    with pytest.raises(InputError, match="cannot name a reviewer"):
        reviewer_name(name)


def test_spellings_of_one_name_are_one_reviewer():
    assert reviewer_name("Zoe\u0308  O'Neil ") == reviewer_name("zoë o'neil") == "zoë o'neil"

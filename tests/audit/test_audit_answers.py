import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from adverb_mining.audit.answer_log import read_all_answers, read_answers, read_history, record, reviewer_name
from adverb_mining.audit.answers import Answer, make_answer
from adverb_mining.errors import InputError


def put(folder, reviewer="ann", undo=False, **choices):
    changes = {item: choice and Answer(choice) for item, choice in choices.items()}
    record(folder, reviewer, lambda _: changes, undo=undo)
    return folder / "answers" / f"{reviewer}.jsonl"


def test_the_latest_answer_counts_and_null_takes_one_back(tmp_path):
    put(tmp_path, a="right", b="unsure", c="right")
    put(tmp_path, a="wrong adverb", c=None)
    assert list(read_answers(tmp_path, " Ann ").items()) == [("b", Answer("unsure")), ("a", Answer("wrong adverb"))]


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
    assert (line["version"], line["answers"]) == (2, {"a": "right", "b": None})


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


@pytest.mark.parametrize(
    "spellings",
    [
        ("İpek", "İPEK", "I\u0307pek", "ipek"),
        ("प्रिया",),
        ("สมศักดิ์",),
        ("علی\u200cنژد",),
        ("O\u2019Neil", "o'neil"),
        ("Ọ̀ṣun",),
    ],
)
def test_names_of_any_script_are_accepted_and_stay_as_they_are_stored(tmp_path, spellings):
    for number, spelling in enumerate(spellings):
        put(tmp_path, spelling, **{str(number): "right"})
    [(name, answers)] = read_all_answers(tmp_path).items()
    assert len(answers) == len(spellings)
    assert reviewer_name(name) == name == spellings[-1].lower()


def write_log(folder, name, *lines):
    (folder / "answers").mkdir(exist_ok=True)
    records = [{"version": 1, "time": f"{year}-01-01T00:00:00+00:00", "answers": answers} for year, answers in lines]
    (folder / "answers" / name).write_text("".join(json.dumps(record) + "\n" for record in records))


@pytest.mark.parametrize("copy", ["Zoë.jsonl", "zoe\u0308.jsonl", "ZOË .jsonl"])
def test_a_copy_under_another_spelling_is_the_same_reviewer_and_the_later_answer_counts(tmp_path, copy):
    write_log(tmp_path, "zoë.jsonl", (2001, {"a": "right", "b": "right"}), (2003, {"b": "unsure"}))
    write_log(tmp_path, copy, (2001, {"a": "right", "b": "right"}), (2002, {"a": "unsure"}), (2999, {"c": "unsure"}))
    assert read_all_answers(tmp_path) == {"zoë": dict.fromkeys("abc", Answer("unsure"))}
    assert [item for item, _ in read_history(tmp_path, "Zoë")] == list("ababc")
    put(tmp_path, "Zoë", c="right")
    assert read_answers(tmp_path, "zoë")["c"] == Answer("right")


def test_an_undo_shortens_the_history_and_a_change_back_lengthens_it(tmp_path):
    for choice in ("right", "unsure", "right"):
        put(tmp_path, a=choice)
    assert [answer.choice for _, answer in read_history(tmp_path, "ann")] == ["right", "unsure", "right"]
    put(tmp_path, undo=True, a="unsure")
    assert [answer.choice for _, answer in read_history(tmp_path, "ann")] == ["right", "unsure"]
    put(tmp_path, a=None)
    assert read_history(tmp_path, "ann") == []


def test_corrections_and_notes_are_kept_after_lines_of_version_1(tmp_path):
    write_log(tmp_path, "ann.jsonl", (2001, {"a": "right", "b": "right"}))
    corrected = make_answer("wrong action", " Pick  UP", "Slowly", " Two people.\nThe left one. ")
    record(tmp_path, "ann", lambda _: {"b": corrected})
    assert read_answers(tmp_path, "ann") == {
        "a": Answer("right"),
        "b": Answer("wrong action", "pick up", "slowly", "Two people.\nThe left one."),
    }


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"choice": "right", "adverb": "fast"}, "another adverb"),
        ({"choice": "wrong adverb", "action": "run"}, "another action"),
        ({"choice": "wrong adverb", "adverb": "a" * 61}, "Shorten it to 60"),
        ({"choice": "unsure", "note": "a" * 2001}, "Shorten it to 2,000"),
    ],
)
def test_an_answer_that_contradicts_itself_or_is_too_long_is_refused(fields, message):
    with pytest.raises(InputError, match=message):
        make_answer(**fields)

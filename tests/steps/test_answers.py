import json

import numpy as np
import pandas as pd
import pytest
from toy_task import make_toy

import adverb_mining
from adverb_mining import InputError
from adverb_mining.dataset.questions.asking import FIELDS


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    toy = make_toy(tmp_path_factory.mktemp("toy"))
    adverb_mining.export(toy.split, toy.folder / "questions", format="questions")
    return toy


@pytest.fixture
def questions(toy):
    return pd.read_json(toy.folder / "questions/seen/test.jsonl", lines=True)


def scored(toy, questions, replies, **options):
    table = pd.DataFrame({"id": questions["id"], "answer": replies})
    return adverb_mining.evaluate(toy.split, predictions=table, **options)


def right_words(questions):
    return [
        options["AB".index(answer)] for options, answer in zip(questions["options"], questions["answer"], strict=True)
    ]


def flipped(letters):
    return letters.map({"A": "B", "B": "A"})


def test_the_key_scores_one_and_its_opposite_nothing(toy, questions):
    right = scored(toy, questions, questions["answer"])
    assert (right.paired_accuracy, right.antonym_accuracy, right.rows) == (1, 1, len(questions) // 2)
    assert {metrics.kind: metrics.paired_accuracy for metrics in right.by_kind} == {"manner": 1, "direction": 1}
    assert right.priors["counts"].paired_accuracy == 0.5
    assert right.map_macro is None and right.by_adverb[0].average_precision is None
    wrong = scored(toy, questions, flipped(questions["answer"]))
    assert (wrong.paired_accuracy, wrong.antonym_accuracy) == (0, 0)


@pytest.mark.parametrize("reply", ["A", "(b)", "I cannot see any video.", None])
def test_one_reply_to_everything_scores_exactly_a_half(toy, questions, reply):
    result = scored(toy, questions, reply)
    assert (result.paired_accuracy, result.antonym_accuracy, result.antonym_accuracy_macro) == (0.5, 0.5, 0.5)


@pytest.mark.parametrize("split", ["vatex-seen", "pooled-contrast"])
def test_a_model_that_only_reads_the_question_scores_exactly_a_half(sample_dataset, tmp_path, split):
    folder = sample_dataset / "splits" / split
    adverb_mining.export(folder, tmp_path / "out", format="questions")
    asked = pd.read_json(tmp_path / "out" / split / "test.jsonl", lines=True).assign(words=right_words)
    # It even knows the test's commonest answer to each question.
    asked["pair"] = asked["options"].map(sorted).map(tuple)
    replies = asked.groupby(["question", "pair"])["words"].transform(lambda words: words.mode()[0])
    result = adverb_mining.evaluate(folder, predictions=asked[["id"]].assign(answer=replies))
    assert (result.paired_accuracy, result.replies.unreadable, result.replies.rows_disagreeing) == (0.5, 0, 0)


def test_answers_get_what_the_same_choices_get_as_scores(toy, questions):
    rows = toy.rows("test").set_index("clip_id")
    luck = pd.Series(np.random.default_rng(0).choice(["right", "right", "wrong", "tie"], len(rows)), rows.index)
    of_line = luck[questions["clip_id"]].to_numpy()
    replies = np.select(
        [of_line == "right", of_line == "wrong"], [questions["answer"], flipped(questions["answer"])], "A"
    )
    answered = scored(toy, questions, replies)

    scores = pd.get_dummies(rows["clustered_adverb"]).mul(luck.map({"right": 1, "wrong": -1, "tie": 0}), axis=0)
    direct = adverb_mining.evaluate(toy.split, predictions=scores.assign(action=rows["clustered_action"]))
    assert 0.5 < answered.paired_accuracy == direct.paired_accuracy < 1
    assert answered.intervals["antonym_accuracy"] == direct.intervals["antonym_accuracy"]
    assert answered.replies.rows_disagreeing == (luck == "tie").sum()


def test_replies_as_models_give_them_in_any_table(toy, questions, tmp_path):
    forms = [
        "{letter}",
        "({lower})",
        "{letter}. {words}",
        "The answer is {words}",
        '=> "{words}",\nI think',
        "[{letter}]",
        "['{letter}']",
    ]
    replies = []
    for number, (letter, words) in enumerate(zip(questions["answer"], right_words(questions), strict=True)):
        replies.append(forms[number % len(forms)].format(letter=letter, lower=letter.lower(), words=words))
    table = pd.DataFrame({"ID": questions["id"], "Answer": replies}).sample(frac=1, random_state=0)
    others = pd.DataFrame({"ID": ["q0123456789abcdef-1"], "Answer": ["?"]})
    pd.concat([table, others, table[:3]]).to_json(tmp_path / "answers.jsonl", orient="records", lines=True)
    table.to_csv(tmp_path / "answers.csv", sep=";", encoding="utf-8-sig")
    table.to_parquet(tmp_path / "answers.parquet")
    by_id = dict(zip(table["ID"], table["Answer"], strict=True))
    (tmp_path / "answers.json").write_text(json.dumps(by_id))
    for source in [*tmp_path.iterdir(), table, table.to_dict("records"), by_id]:
        result = adverb_mining.evaluate(toy.split, predictions=source)
        assert (result.paired_accuracy, result.replies.unreadable) == (1, 0)


@pytest.mark.parametrize("column", ["prediction", "response", "model_output"])
def test_replies_beside_the_key_are_scored_and_not_the_key(toy, questions, column):
    assert adverb_mining.evaluate(toy.split, predictions=questions.assign(**{column: "A"})).paired_accuracy == 0.5


def test_the_samples_log_of_lmms_eval_is_read(toy, questions):
    log = []
    for number, line in enumerate(questions.itertuples()):
        result = {"id": line.id, "reply": "A", "is_right": line.answer == "A"}
        log.append({"doc_id": number, "target": line.answer, "filtered_resps": "A", "accuracy": result})
    assert adverb_mining.evaluate(toy.split, predictions=log).replies.chose_a == len(questions)


def test_unreadable_replies_are_counted_and_shown(cli, toy, questions, tmp_path):
    replies = questions["answer"].copy()
    replies[[0, 2, 4]] = ["Both, \x1b[31mmaybe", "No idea", "No idea"]
    result = scored(toy, questions, replies)
    assert result.antonym_accuracy == 1 - 1.5 / result.rows
    assert result.replies.unreadable == 3
    commonest = result.replies.commonest_unreadable[0]
    assert (commonest.reply, commonest.count) == ("No idea", 2)
    assert commonest.id in questions["id"][[2, 4]].to_list()

    questions[["id"]].assign(answer=replies).to_csv(tmp_path / "answers.csv")
    printed = cli("evaluate", toy.split, "--predictions", tmp_path / "answers.csv")
    assert all(text in printed for text in ("3 could not be read", "No idea", "counts prior", "direction", "--wording"))
    assert "mAP" not in printed and "\x1b" not in printed
    as_json = json.loads(cli("evaluate", toy.split, "--predictions", tmp_path / "answers.csv", "--json"))
    assert as_json["replies"]["unreadable"] == 3


def test_missing_answers_are_refused_unless_their_rows_are_left_out(toy, questions):
    some = questions[3:]
    with pytest.raises(InputError, match=f"no answer to 3 of the 96 questions.*{questions['id'][0]}.*skip_missing"):
        scored(toy, some, some["answer"])
    result = scored(toy, some, some["answer"], skip_missing=True)
    assert (result.rows, result.replies.rows_unanswered, result.paired_accuracy) == (46, 2, 1)
    with pytest.raises(InputError, match="both of its orders"):
        scored(toy, questions[::2], "A", skip_missing=True)


def test_answers_that_cannot_be_scored_say_why(toy, questions):
    twice = pd.concat([questions, questions[:1].assign(answer=flipped(questions["answer"][:1]))], ignore_index=True)
    with pytest.raises(InputError, match="position 96: answers an earlier row's question in another way"):
        scored(toy, twice, twice["answer"])
    with pytest.raises(InputError, match="none of the questions of seen's test part"):
        scored(toy, pd.DataFrame({"id": ["q0123456789abcdef-1"]}), "A")
    with pytest.raises(InputError, match="with the ids of the questions"):
        scored(toy, questions.assign(id=range(len(questions))), "A")


def test_options_in_the_users_own_words(toy, tmp_path):
    wording = tmp_path / "wording.toml"
    wording.write_text('[adverbs]\nslowly = "at a crawl"\nquickly = "in a rush"\n')
    adverb_mining.export(toy.split, tmp_path / "out", format="questions", wording=wording)
    asked = pd.read_json(tmp_path / "out/seen/test.jsonl", lines=True)
    assert scored(toy, asked, right_words(asked), wording=wording).paired_accuracy == 1
    assert scored(toy, asked, right_words(asked)).replies.unreadable == len(asked) // 2
    assert scored(toy, asked, asked["answer"]).paired_accuracy == 1


def test_the_key_is_never_scored_in_place_of_replies_beside_it(toy, questions):
    assert tuple(questions.columns) == FIELDS
    for name in ("predicted_answer", "model_response"):
        assert adverb_mining.evaluate(toy.split, predictions=questions.assign(**{name: "A"})).paired_accuracy == 0.5
    for replies in ("A", right_words(questions)):
        with pytest.raises(InputError, match=r"is the key.*'llava'"):
            adverb_mining.evaluate(toy.split, predictions=questions.assign(llava=replies))
    noted = questions.assign(model="oracle", seconds=np.arange(len(questions)) / 10)
    assert adverb_mining.evaluate(toy.split, predictions=noted).paired_accuracy == 1
    overwritten = questions.assign(key=questions["answer"], answer="A")
    assert adverb_mining.evaluate(toy.split, predictions=overwritten).paired_accuracy == 0.5


def test_the_answers_that_llava_writes_are_read(toy, questions):
    table = pd.DataFrame({"question_id": questions["id"], "prompt": questions["question"], "text": questions["answer"]})
    assert adverb_mining.evaluate(toy.split, predictions=table).paired_accuracy == 1


def test_a_table_of_scores_may_skip_rows_as_answers_may(toy):
    rows = toy.rows("test")
    scores = rows.join(pd.get_dummies(rows["clustered_adverb"], dtype=float))[5:]
    with pytest.raises(InputError, match=r"no prediction for 5 .*skip_missing"):
        adverb_mining.evaluate(toy.split, predictions=scores)
    result = adverb_mining.evaluate(toy.split, predictions=scores, skip_missing=True)
    assert (result.rows, result.rows_without_features, result.paired_accuracy) == (len(scores), 5, 1)

import pandas as pd
import pytest

import adverb_mining
from adverb_mining.audit.answer_log import read_answers
from adverb_mining.audit.answers import ANSWERS, Answer
from adverb_mining.errors import InputError, OutputError

CAPTIONS = ["=1+1 walks slowly", "@home, walking", "+ walks", 'Zoë says "go",\nand walks', "-walks"]


@pytest.fixture
def audit(draw):
    return draw({"slowly": 5}, {"caption": CAPTIONS, "youtube_id": "-Qw4w9WgXcQ", "start_time": 7.5, "end_time": 9})


@pytest.fixture
def sheet(audit, tmp_path):
    return adverb_mining.audit_export(audit.folder, tmp_path / "sheet.csv").path


def fill(path, answers, change=lambda frame: frame, **saving):
    change(pd.read_csv(path).assign(answer=answers)).to_csv(path, index=False, **saving)
    return path


def given(audit):
    answers = read_answers(audit.folder, "ann")
    return [answers[item].choice if item in answers else None for item in audit.items]


def test_a_caption_is_hidden_unless_asked_for_and_stays_text(cli, audit, sheet):
    assert "caption" not in pd.read_csv(sheet)
    assert "walk" not in sheet.read_text("utf-8").replace(",walk,slowly,", "")
    cli("audit", "export", audit.folder, "--out", sheet, "--show-captions")
    assert sheet.read_bytes().startswith(b"\xef\xbb\xbfitem,answer,")
    frame = pd.read_csv(sheet)
    assert set(frame.caption) == {"'=1+1 walks slowly", "'@home, walking", "'+ walks", CAPTIONS[3], "'-walks"}
    assert set(frame.link) == {"https://www.youtube.com/watch?v=-Qw4w9WgXcQ&t=7s"}
    assert frame.answer.isna().all()


@pytest.mark.parametrize(
    ("answers", "change", "saving"),
    [
        (ANSWERS, lambda frame: frame, {}),
        (ANSWERS, lambda frame: frame.sort_values("clip_id"), {"sep": ";", "encoding": "cp1252", "decimal": ","}),
        (ANSWERS, lambda frame: frame[["answer", "item"]].rename(columns=str.title).assign(note="hm"), {"sep": "\t"}),
        (["Yes", " Wrong_Action", "wrong\xa0adverb.", "?", "VIDEO UNAVAILABLE"], lambda frame: frame, {}),
        ([1.0, 2.0, 3.0, 4.0, 5.0], lambda frame: pd.concat([frame, frame]), {}),
    ],
)
def test_a_sheet_comes_back_as_people_save_it(cli, audit, sheet, answers, change, saving):
    filled = fill(sheet, answers, change, **saving)
    printed = cli(
        "audit", "import", audit.folder, filled, "--reviewer", "Ann", "--encoding", saving.get("encoding", "utf-8")
    )
    assert "ann: 5 new answers" in printed
    assert given(audit) == list(ANSWERS)


def test_a_sheet_comes_back_as_a_workbook(cli, audit, sheet):
    pd.read_csv(fill(sheet, [1, 2, 3, 4, 5]), dtype={"item": str}).to_excel(sheet.with_suffix(".xlsx"))
    cli("audit", "import", audit.folder, sheet.with_suffix(".xlsx"), "--reviewer", "Ann")
    assert given(audit) == list(ANSWERS)


@pytest.mark.parametrize(
    ("answers", "change", "message"),
    [
        ([*ANSWERS[:4], "wrong"], lambda frame: frame, r"row 6: unknown answer \('wrong'\). Write one of right"),
        ([1, 1, 0, 1, 1], lambda frame: frame, "row 4: unknown answer"),
        (ANSWERS, lambda frame: frame.assign(item=[*frame.item[:4], "row-0"]), "row 6: the item is not in this"),
        (ANSWERS, lambda frame: frame.assign(item=frame.item[0]), "row 3: an earlier row answers this item 'right'"),
        (ANSWERS, lambda frame: frame.drop(columns="item"), "no column is named item"),
        (None, lambda frame: frame, "the answer column is empty"),
    ],
)
def test_a_faulty_sheet_records_nothing(audit, sheet, answers, change, message):
    with pytest.raises(InputError, match=message):
        adverb_mining.audit_import(audit.folder, fill(sheet, answers, change), reviewer="ann")
    assert given(audit) == [None] * 5


def test_earlier_answers_change_only_on_request(audit, sheet, answer):
    answer(audit, "ann", ["right"] * 3)
    fill(sheet, ["right", "unsure", None, "right", None])
    with pytest.raises(InputError, match=r"would change 1 of ann's answers.*Add `replace=True`"):
        adverb_mining.audit_import(audit.folder, sheet, reviewer="ann")
    imported = adverb_mining.audit_import(audit.folder, sheet, reviewer="ann", replace=True)
    assert (imported.added, imported.changed, imported.unchanged, imported.unanswered) == (1, 1, 1, 1)
    assert given(audit) == ["right", "unsure", "right", "right", None]


def test_a_reviewer_can_go_on_in_a_spreadsheet(cli, audit, sheet, answer):
    answer(audit, "ann", ["unsure", None, "right"])
    cli("audit", "export", audit.folder, "--out", sheet, "--reviewer", "ann")
    assert pd.read_csv(sheet).answer.fillna("").tolist() == ["unsure", "", "right", "", ""]


def test_export_replaces_no_ones_work(audit, sheet, tmp_path):
    filled = fill(sheet, ANSWERS).read_bytes()
    with pytest.raises(OutputError, match="holds answers that would be lost"):
        adverb_mining.audit_export(audit.folder, sheet)
    assert sheet.read_bytes() == filled
    with pytest.raises(OutputError, match="not an earlier result"):
        adverb_mining.audit_export(audit.folder, tmp_path / "mine.csv")
    with pytest.raises(OutputError, match=r"ends in \.csv"):
        adverb_mining.audit_export(audit.folder, tmp_path / "sheet.xlsx")


def stored(audit):
    return [read_answers(audit.folder, "ann").get(item) for item in audit.items]


def test_corrections_and_notes_go_both_ways(audit, sheet):
    notes = ["=SUM(A1)", None, 'two\nlines, "quoted"', None, "come back to this"]
    details = {"right_action": [None, "Run", None, "n/a", None], "right_adverb": ["-", None, "Fast", "gently", None]}
    fill(sheet, [1, 2, 3, None, None], lambda frame: frame.assign(note=notes, **details))
    assert adverb_mining.audit_import(audit.folder, sheet, reviewer="ann").unanswered == 1
    assert stored(audit) == [
        Answer("right", note="=SUM(A1)"),
        Answer("wrong action", action="run"),
        Answer("wrong adverb", adverb="fast", note=notes[2]),
        Answer("wrong adverb", adverb="gently"),
        None,
    ]
    with pytest.raises(OutputError, match="would be lost"):  # the last note is nowhere else
        adverb_mining.audit_export(audit.folder, sheet, reviewer="ann")

    again = adverb_mining.audit_export(audit.folder, sheet.with_name("again.csv"), reviewer="ann").path
    assert pd.read_csv(again).note[0] == "'=SUM(A1)"
    assert adverb_mining.audit_import(audit.folder, again, reviewer="ann").unchanged == 4


def test_a_correction_that_contradicts_its_answer_is_refused(audit, sheet):
    fill(sheet, [3, 1, 3, 3, 3], lambda frame: frame.assign(right_adverb="quickly"))
    with pytest.raises(InputError, match=r"row 3: another adverb is given, but the answer is “right”\. Answer"):
        adverb_mining.audit_import(audit.folder, sheet, reviewer="ann")
    assert stored(audit) == [None] * 5


def test_a_sheet_adds_to_an_answer_freely_and_overwrites_on_request(audit, sheet, answer):
    corrected = Answer("wrong adverb", adverb="quickly", note="blurred")
    answer(audit, "ann", [corrected, corrected, "right"])
    fill(sheet, [3, 3, None, None, None], lambda frame: frame.assign(note=[None, None, "clear", None, None]))
    imported = adverb_mining.audit_import(audit.folder, sheet, reviewer="ann")
    assert (imported.added, imported.changed, imported.unchanged) == (0, 1, 2)
    assert stored(audit)[:3] == [corrected, corrected, Answer("right", note="clear")]

    fill(sheet, [1, 3, None, None, None], lambda frame: frame.assign(right_adverb=[None, "gently", None, None, None]))
    with pytest.raises(InputError, match="would change 2 of ann's answers"):
        adverb_mining.audit_import(audit.folder, sheet, reviewer="ann")
    adverb_mining.audit_import(audit.folder, sheet, reviewer="ann", replace=True)
    assert stored(audit)[:2] == [Answer("right", note="blurred"), Answer("wrong adverb", None, "gently", "blurred")]


def test_a_sheet_of_the_first_release_is_read_and_replaced(audit, sheet):
    old = pd.read_csv(sheet).drop(columns=["right_action", "right_adverb", "note"]).assign(answer=ANSWERS)
    old.insert(4, "caption", "A man walks.")
    old.to_csv(sheet, index=False)
    adverb_mining.audit_import(audit.folder, sheet, reviewer="ann")
    adverb_mining.audit_export(audit.folder, sheet, reviewer="ann")
    assert pd.read_csv(sheet).answer.tolist() == list(ANSWERS)
    assert "note" in pd.read_csv(sheet)

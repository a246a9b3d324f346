import json
import shutil
from itertools import count, product
from pathlib import Path

import pandas as pd
import pytest
from inputs import contents

import adverb_mining
from adverb_mining.audit.answer_log import record
from adverb_mining.audit.answers import Answer
from adverb_mining.audit.audit_folder import read_audit
from adverb_mining.errors import InputError, OutputError
from adverb_mining.schema import ACTIONS_ONLY

ACTIONS = ["cut", "jump", "run", "turn", "walk"]
ANTONYMS = {"slowly": "quickly", "quickly": "slowly", "gently": "firmly", "firmly": "gently"}
PAIR = ["clustered_action", "clustered_adverb"]
DEFINITIONS = {
    "contrast": 'task = "contrast"\nname = "{corpus}-contrast"\ntest_share = 0.5',
    "seen": 'task = "seen-compositions"\nname = "{corpus}-seen"\nlabelled_percent = [10]',
    "unseen": 'task = "unseen-compositions"\nname = "{corpus}-unseen"\nupper_bounds = {full = "with-labelled"}',
}
RELEASED = Path(__file__).parents[1] / "released/v1"


def adverb(word):
    return Answer("wrong adverb", adverb=word)


def action(word, adverb=None):
    return Answer("wrong action", word, adverb)


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    """Five splits of eight clips for each pair."""
    folder = tmp_path_factory.mktemp("audited")
    rows = pd.DataFrame(product(ACTIONS, ANTONYMS, range(8)), columns=["action", "adverb", "take"])
    rows["clip_id"] = [f"clip{number}" for number in range(len(rows))]
    rows.assign(video=rows.clip_id, caption="A caption.").to_csv(folder / "mine.csv", index=False)
    for name, text in DEFINITIONS.items():
        (folder / f"{name}.toml").write_text(text)
    return adverb_mining.split(folder / "mine.csv", folder / "out", definitions=folder).folder


@pytest.fixture
def audited(tmp_path):
    """Audit all rows of some annotations. Each keyword is a reviewer, with answers by row id."""
    numbers = count()

    def run(source, sampling=None, **reviewers):
        folder = tmp_path / f"audit{next(numbers)}"
        rows = read_audit(adverb_mining.audit_sample(source, folder, count=10**6, **sampling or {}).folder).rows
        items = dict(zip(rows["row_id"].to_pylist(), rows["item"].to_pylist(), strict=True))
        for reviewer, answers in reviewers.items():
            given = {items[row]: Answer(said) if isinstance(said, str) else said for row, said in answers.items()}
            record(folder, reviewer, lambda _, given=given: given)
        return folder

    return run


@pytest.fixture
def apply(audited, tmp_path):
    """Audit a dataset, apply that, and check the result."""

    def run(source, verified_test=False, **reviewers):
        audit = audited(source, **reviewers)
        verified = adverb_mining.audit_apply(audit, source, tmp_path / f"of-{audit.name}", verified_test=verified_test)
        if verified.splits:
            assert adverb_mining.check(verified.folder).passed
        return verified

    return run


@pytest.fixture
def apply_to_table(apply, tmp_path):
    """Apply answers to rows of "clip action adverb", and return those that are left with their verdicts."""

    def run(rows, **reviewers):
        table = pd.DataFrame([row.split() for row in rows], columns=["clip_id", "action", "adverb"])
        table.rename_axis("row_id").to_csv(tmp_path / "table.csv")
        by_id = {name: {str(row): said for row, said in enumerate(each) if said} for name, each in reviewers.items()}
        verified = apply(tmp_path / "table.csv", **by_id)
        left = annotations(verified.folder)[["clip_id", *PAIR, "verdict"]]
        return [" ".join(row) for row in left.to_numpy()], verified

    return run


def annotations(folder, where="annotations"):
    return pd.concat(map(pd.read_parquet, sorted(folder.glob(f"{where}/*.parquet"))))


def part(folder, split, name):
    return pd.read_parquet(folder / "splits" / split / f"{name}.parquet")


def places(folder):
    """Each split, part and clip. A clip of `dataset` has one row."""
    found = set()
    for path in folder.glob("splits/*/*.parquet"):
        found.update((path.parent.name, path.stem, clip) for clip in pd.read_parquet(path).clip_id)
    return found


def test_wrong_rows_go_and_the_others_stay_in_their_parts(cli, dataset, audited, tmp_path):
    rows = part(dataset, "mine-contrast", "train").head(7)
    said = ["right", "wrong action", "wrong adverb", "unsure", "unavailable", "right", Answer("right", note="fine")]
    audit = audited(dataset, ann=dict(zip(rows.row_id, said, strict=True)), bo={rows.row_id[5]: "wrong adverb"})
    before = contents(dataset)

    printed = cli("audit", "apply", audit, dataset, "--out", tmp_path / "verified")

    summary = "5 rows were judged by 2 reviewers: 2 right, 0 corrected, 1 disputed and 2 removed as wrong."
    assert summary in printed
    assert summary in (tmp_path / "verified/report.html").read_text("utf-8")
    assert contents(dataset) == before
    expected = ["right", "gone", "gone", "unsure", "unavailable", "disputed", "right"]
    verdicts = annotations(tmp_path / "verified").set_index("row_id").verdict
    assert verdicts.reindex(rows.row_id).fillna("gone").tolist() == expected
    assert (verdicts == "unreviewed").sum() == 153
    assert places(tmp_path / "verified") == {
        place for place in places(dataset) if place[2] not in set(rows.clip_id[1:3])
    }
    for name, split in json.loads((tmp_path / "verified/manifest.json").read_bytes())["splits"].items():
        assert split["promises_kept"] == json.loads(before["manifest.json"])["splits"][name]["promises_kept"]


def test_a_corrected_row_has_the_id_of_what_it_says_and_hides_its_adverb(dataset, apply, tmp_path):
    hidden = annotations(dataset).set_index("row_id").loc[part(dataset, "mine-seen-10pct", "unlabelled").row_id[0]]
    right = ANTONYMS[hidden.clustered_adverb]
    verified = apply(dataset, ann={hidden.name: Answer("wrong adverb", adverb=right, note=f"it is {right}")})

    rows = annotations(verified.folder)
    (row,) = rows[rows.verdict == "corrected"].itertuples()
    assert (row.clustered_adverb, row.adverb) == (right, hidden.adverb)
    assert verified.changes.select(["row_id", "new_row_id"]).to_pylist() == [
        {"row_id": hidden.name, "new_row_id": row.row_id}
    ]
    rows.drop(columns="row_id").to_csv(tmp_path / "again.csv")
    afresh = read_audit(adverb_mining.audit_sample(tmp_path / "again.csv", tmp_path / "afresh").folder)
    assert row.row_id in afresh.rows["row_id"].to_pylist()

    unlabelled = part(verified.folder, "mine-seen-10pct", "unlabelled")
    assert list(unlabelled.columns) == ACTIONS_ONLY.names
    assert unlabelled.row_id[0] == row.row_id
    adverb_mining.export(verified.folder, tmp_path / "csv", format="csv")
    exported = pd.read_csv(tmp_path / "csv/mine-seen-10pct/unlabelled.csv")
    assert exported[["verdict", "adverb", "clustered_adverb"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("answers", "left"),
    [
        ([adverb("Fast.")], ["walk quickly corrected"]),
        ([action("chopping")], ["cut slowly corrected"]),
        ([action("run", "quickly")], ["run quickly corrected"]),
        ([action(None, "quickly")], []),
        ([action("walking")], []),
        ([action("zorp")], []),
        ([adverb("slowy")], []),
        ([adverb("fast"), adverb("quickly")], ["walk quickly corrected"]),
        ([adverb("quickly"), "wrong adverb"], ["walk quickly corrected"]),
        ([adverb("quickly"), "unsure"], ["walk quickly corrected"]),
        ([adverb("quickly"), adverb("gently")], []),
        ([adverb("quickly"), action("run")], []),
        ([adverb("quickly"), "right"], ["walk slowly disputed"]),
        ([adverb("quickly"), adverb("gently"), adverb("fast")], ["walk quickly corrected"]),
        ([adverb("quickly"), "right", "right"], ["walk slowly right"]),
    ],
)
def test_a_correction_needs_agreement_and_a_known_word(apply_to_table, answers, left):
    reviewers = {f"reviewer{number}": [answer] for number, answer in enumerate(answers)}
    rows, _ = apply_to_table(["a walk slowly", "b walk quickly"], **reviewers)
    assert rows == [*(f"a {row}" for row in left), "b walk quickly unreviewed"]


def test_a_correction_may_be_a_word_of_the_wide_recipe(apply_to_table):
    rows = ["a grate away", "b walk towards", "c turn counterclockwise", "d hold tightly", "e hold firmly"]
    answers = [adverb("toward"), action("scampering", "anticlockwise"), None, None, adverb("snugly")]
    left, _ = apply_to_table(rows, ann=answers)
    corrected = [row.removesuffix(" corrected") for row in left if row.endswith("corrected")]
    assert corrected == ["a grate towards", "b run counterclockwise", "e hold tightly"]


@pytest.mark.parametrize(
    ("other", "its_answer", "left", "why"),
    [
        ("quickly", None, ["quickly unreviewed"], "has that row already"),
        ("quickly", "wrong adverb", [], "which was judged wrong"),
        ("firmly", adverb("quickly"), ["quickly corrected"], "has that row already"),
        ("slowly", None, ["quickly corrected"], None),
        ("slowly", "unsure", ["quickly corrected"], None),
        ("slowly", "wrong adverb", ["quickly corrected"], None),
        ("slowly", "right", ["slowly right"], "to show the antonym"),
        ("firmly", adverb("slowly"), [], "to show the antonym"),
    ],
)
def test_a_correction_neither_repeats_nor_contradicts_a_row(apply_to_table, other, its_answer, left, why):
    rows, verified = apply_to_table(
        ["a walk gently", f"a walk {other}", "b walk slowly"], ann=[adverb("quickly"), its_answer]
    )
    assert rows == [*(f"a walk {row}" for row in left), "b walk slowly unreviewed"]
    reasons = verified.changes["not_corrected_because"].drop_null().to_pylist()
    assert bool(reasons) == bool(why)
    assert all(why in reason for reason in reasons)


def test_the_copies_of_a_row_share_its_verdict(apply_to_table):
    rows, _ = apply_to_table(
        ["a walk slowly"] * 2 + ["b walk slowly"] * 2, ann=["wrong action", None, "right", "wrong adverb"]
    )
    assert rows == ["b walk slowly disputed"] * 2


def test_a_contrast_test_is_balanced_again_and_keeps_what_was_judged(dataset, apply):
    test = part(dataset, "mine-contrast", "test")
    slow = test.query("clustered_action == 'walk' and clustered_adverb == 'slowly'").row_id.tolist()
    quick = test.query("clustered_action == 'walk' and clustered_adverb == 'quickly'").row_id.tolist()
    verified = apply(dataset, ann=dict.fromkeys(slow[1:], "wrong action") | {quick[1]: "right"})
    after = part(verified.folder, "mine-contrast", "test")
    assert len(slow) > 2
    assert set(test.row_id) - set(after.row_id) == {*slow[1:], *quick} - {quick[1]}


@pytest.mark.parametrize(("corrected", "other"), [("test", "train"), ("train", "test"), ("validation", "test")])
def test_a_correction_to_the_other_sides_pair_costs_only_that_row(dataset, apply, corrected, other):
    rows = part(dataset, "mine-unseen", corrected)
    targets = part(dataset, "mine-unseen", other)
    row = rows.iloc[0]
    target = targets[targets.clustered_action != row.clustered_action].iloc[0]
    verified = apply(dataset, ann={row.row_id: action(*target[PAIR])})
    lost = {place for place in places(dataset) - places(verified.folder) if "unseen" in place[0]}
    assert lost == {(split, corrected, row.clip_id) for split in ("mine-unseen", "mine-unseen-full")}
    assert "corrected" in set(annotations(verified.folder).verdict)


def test_a_seen_test_loses_the_pairs_that_train_lacks(dataset, apply):
    train = part(dataset, "mine-seen", "train")
    test = part(dataset, "mine-seen", "test")
    is_untrained = (test[PAIR] == test[PAIR].iloc[0]).all(axis=1)
    wrong = train[(train[PAIR] == test[PAIR].iloc[0]).all(axis=1)].row_id
    new_action, new_adverb = test.row_id[~is_untrained][:2]
    answers = dict.fromkeys(wrong, "wrong adverb") | {new_action: action("swim"), new_adverb: adverb("upwards")}
    verified = apply(dataset, ann=answers)
    for split in ("mine-seen", "mine-seen-10pct"):
        assert part(verified.folder, split, "test").row_id.tolist() == test.row_id[~is_untrained][2:].tolist()
        assert not verified.splits[split]["not_promised"]


def test_an_antonym_may_be_left_with_no_rows(dataset, apply, tmp_path):
    rows = annotations(dataset)
    verified = apply(dataset, ann=dict.fromkeys(rows[rows.adverb == "firmly"].row_id, "wrong adverb"))
    assert verified.splits["mine-seen"]["adverbs_left_out"]["firmly"]["reason"] == "the audit leaves no row"
    assert set(part(verified.folder, "mine-contrast", "test").adverb) == {"slowly", "quickly"}
    assert all(split.video_blind for split in adverb_mining.check(verified.folder).splits)
    again = adverb_mining.split(verified.folder, tmp_path / "again", definitions=dataset.parent)
    assert all(split.video_blind for split in adverb_mining.check(again.folder).splits)


def test_a_promise_that_only_other_rows_could_keep_is_given_up_openly(cli, dataset, audited, tmp_path):
    validation = part(dataset, "mine-seen", "validation")
    audit = audited(dataset, ann=dict.fromkeys(validation[validation.adverb == "gently"].row_id, "wrong adverb"))
    assert "validation has every adverb" in cli("audit", "apply", audit, dataset, "--out", tmp_path / "verified")
    (checked,) = adverb_mining.check(tmp_path / "verified/splits/mine-seen").splits
    assert [verdict.detail for verdict in checked.not_promised] == ["it lacks gently"]


def test_the_command_names_every_promise_that_a_split_no_longer_keeps(cli, dataset, audited, tmp_path):
    source = shutil.copytree(dataset, tmp_path / "source")
    record_file = source / "splits/mine-seen/split.json"
    record_file.write_text(json.dumps(json.loads(record_file.read_bytes()) | {"eligible": 180}))
    train = part(source, "mine-seen", "train")
    wrong = train.row_id[train.duplicated(PAIR)].tolist() + train.drop_duplicates(PAIR).row_id[:10].tolist()
    audit = audited(source, ann=dict.fromkeys(wrong, "wrong action"))

    printed = cli("audit", "apply", audit, source, "--out", tmp_path / "verified")

    after = json.loads((tmp_path / "verified/manifest.json").read_bytes())["splits"]
    assert {"at least 85% of the eligible rows survive", "validation is no larger than train"} <= set(
        after["mine-seen"]["not_promised"]
    )
    before = json.loads((source / "manifest.json").read_bytes())["splits"]
    for name, split in after.items():
        assert set(before[name]["promises_kept"]) <= {*split["promises_kept"], *split["not_promised"]}
        for promise in split["not_promised"]:
            assert name in printed.split(promise)[1].splitlines()[0]
    assert adverb_mining.check(tmp_path / "verified").passed


def test_a_verified_test_has_only_rows_that_were_judged_right(cli, dataset, audited, tmp_path):
    test = part(dataset, "mine-seen", "test")
    said = ["unsure", adverb(ANTONYMS[test.adverb[1]]), "wrong action", *["right"] * 20]
    audit = audited(dataset, {"split": "mine-seen"}, ann=dict(zip(test.row_id, said, strict=False)))
    cli("audit", "apply", audit, dataset, "--out", tmp_path / "verified", "--verified-test")
    assert part(tmp_path / "verified", "mine-seen", "test").row_id.tolist() == test.row_id[3:23].tolist()
    for path in (tmp_path / "verified").glob("splits/*/test.parquet"):
        assert set(pd.read_parquet(path).verdict) == {"right"}
    assert len(annotations(tmp_path / "verified")) == 159
    assert adverb_mining.check(tmp_path / "verified").passed

    adverb_mining.export(tmp_path / "verified", tmp_path / "hf")
    card = (tmp_path / "hf/README.md").read_text("utf-8")
    assert "22 rows were judged by 1 reviewer: 20 right, 1 corrected" in card
    assert "| mine-seen | 20 | 20 |" in card
    assert "not been checked" not in card
    assert set(pd.read_parquet(next((tmp_path / "hf").glob("data/mine-seen/test-*"))).verdict) == {"right"}


def test_a_verified_test_needs_judged_test_rows(dataset, audited, tmp_path):
    audit = audited(dataset, ann={annotations(dataset).row_id[0]: "unsure"})
    with pytest.raises(InputError, match="no split would have a test part"):
        adverb_mining.audit_apply(audit, dataset, tmp_path / "verified", verified_test=True)
    assert not (tmp_path / "verified").exists()


def test_a_second_audit_adds_to_the_first(dataset, apply):
    a, b, c, d, e = annotations(dataset).row_id[:5]
    first = apply(dataset, ann={a: "right", b: "right", c: "right", d: "wrong action"})
    second = apply(first.folder, ann={a: "right", e: "right"}, bo={b: "unsure", c: "wrong adverb"})
    assert second.summary.startswith("5 rows were judged by 2 reviewers: 3 right, 0 corrected, 0 disputed and 2 rem")
    assert set(annotations(second.folder).query("verdict == 'right'").row_id) == {a, b, e}


def test_one_splits_folder_keeps_the_record_of_its_datasets_audit(dataset, apply, audited, tmp_path):
    right, wrong, later = part(dataset, "mine-contrast", "test").drop_duplicates("action").row_id[:3]
    trained = part(dataset, "mine-contrast", "train").row_id[0]
    first = apply(dataset, ann={right: "right", wrong: "wrong action", trained: "right"})
    split = first.folder / "splits/mine-contrast"

    adverb_mining.export(split, tmp_path / "hf")
    assert first.summary in (tmp_path / "hf/README.md").read_text("utf-8")
    assert first.summary in adverb_mining.clean(split, tmp_path / "cleaned", workers=1).report.read_text("utf-8")
    audit = audited(split, {"part": "test"}, bo={right: "right", later: "right"})
    second = adverb_mining.audit_apply(audit, split, tmp_path / "second")
    assert second.summary.startswith("4 rows were judged by 2 reviewers: 3 right, 0 corrected, 0 disputed and 1 rem")


def test_verdicts_outlast_a_new_split_and_no_build_replaces_them(dataset, apply):
    rows = annotations(dataset)
    verified = apply(dataset, ann=dict.fromkeys(rows.row_id[1:], "right") | {rows.row_id[0]: "wrong action"})
    again = adverb_mining.split(verified.folder, definitions=dataset.parent, seed=1)
    assert set(part(again.folder, "mine-seen", "test").verdict) == {"right"}
    assert verified.summary in again.report.read_text("utf-8")
    assert verified.changes_file.exists()
    other = shutil.copy(dataset.parent / "mine.csv", verified.folder.with_name("other.csv"))
    with pytest.raises(OutputError, match="holds the verdicts of an audit"):
        adverb_mining.split(other, verified.folder)


def test_cleaning_keeps_what_a_reviewer_vouches_for(dataset, apply, tmp_path):
    right, corrected = (part(dataset, "mine-seen", name).iloc[0] for name in ("train", "test"))
    answers = {right.row_id: "right", corrected.row_id: adverb(ANTONYMS[corrected.adverb])}
    cleaned = adverb_mining.clean(apply(dataset, ann=answers).folder, tmp_path / "cleaned", workers=1)
    assert set(annotations(cleaned.folder).clip_id) == {right.clip_id, corrected.clip_id}  # no caption has a pair


def test_no_dataset_and_no_other_audit_is_replaced(dataset, audited, tmp_path):
    answers = {annotations(dataset).row_id[0]: "right"}
    audit = audited(dataset, ann=answers)
    copy = shutil.copytree(dataset, tmp_path / "copy")
    refusals = {dataset: "overlaps", dataset / "inner": "overlaps", copy: "another dataset", audit: "not the manifest"}
    for out, message in refusals.items():
        with pytest.raises(OutputError, match=message):
            adverb_mining.audit_apply(audit, dataset, out)
    first = contents(adverb_mining.audit_apply(audit, dataset, tmp_path / "verified").folder)
    assert contents(adverb_mining.audit_apply(audit, dataset, tmp_path / "verified").folder) == first
    with pytest.raises(OutputError, match="the verdicts of another audit"):
        adverb_mining.audit_apply(audited(dataset, bo=answers), dataset, tmp_path / "verified")


def test_a_verdict_holds_for_the_same_clip_and_pair_in_a_rebuilt_dataset(audited, tmp_path):
    rows = pd.DataFrame({"row_id": list("abcd"), "clip_id": list("abcd"), "video": list("pqrs"), "corpus": "mine"})
    rows = rows.assign(action="walk", adverb="slowly", start_time=0, end_time=10, caption="He walks slowly.")
    rows.to_csv(tmp_path / "first.csv", index=False)
    audit = audited(tmp_path / "first.csv", ann=dict.fromkeys("abcd", "wrong adverb"))
    rebuilt = rows.assign(caption="Slowly he walks.", video=list("pqrt"), end_time=[10, 10.5, 30, 10])
    rebuilt.drop(columns="row_id").to_csv(tmp_path / "second.csv", index=False)
    verified = adverb_mining.audit_apply(audit, tmp_path / "second.csv", tmp_path / "verified")
    assert annotations(verified.folder).clip_id.tolist() == ["c", "d"]
    assert verified.notes == ["2 answered rows of the audit are not in this dataset, and are passed over."]

    rows.assign(corpus="theirs").to_csv(tmp_path / "other.csv", index=False)
    with pytest.raises(InputError, match="has none of the 4 answered rows"):
        adverb_mining.audit_apply(audit, tmp_path / "other.csv", tmp_path / "other")


def test_rows_that_are_set_aside_are_audited_through_a_pooled_split(audited, tmp_path):
    for corpus, rare in (("first", "gently"), ("second", "firmly")):
        captions = [f"A man turns {adverb}." for adverb in ("slowly", "quickly", rare)] * 20
        clips = [f"{corpus}{number}" for number in range(len(captions))]
        captions += [caption.replace("man", "girl") for caption in captions]
        pd.DataFrame({"clip_id": clips * 2, "caption": captions}).to_csv(tmp_path / f"{corpus}.csv", index=False)
    built = adverb_mining.build([tmp_path / "first.csv", tmp_path / "second.csv"], tmp_path / "out", workers=1).folder
    train = part(built, "pooled-seen", "train")
    made_common, wrong = train[train.adverb == "gently"].head(2).itertuples()
    made_rare = train[train.adverb == "slowly"].iloc[0]
    answers = {made_common.row_id: adverb("slowly"), wrong.row_id: "wrong action", made_rare.row_id: adverb("firmly")}
    audit = audited(built, {"split": "pooled-seen", "part": "train"}, ann=answers)

    verified = adverb_mining.audit_apply(audit, built, tmp_path / "verified")

    assert annotations(verified.folder).query("verdict == 'corrected'").clip_id.tolist() == [made_common.clip_id]
    set_aside = annotations(verified.folder, "set-aside")
    assert set_aside.query("verdict == 'corrected'").clip_id.tolist() == [made_rare.clip_id]
    assert len(set_aside) == 39
    assert len(part(verified.folder, "pooled-seen", "train")) == len(train) - 1
    assert verified.judged == 3
    row_ids = {*annotations(verified.folder).row_id, *set_aside.row_id}
    assert set(annotations(verified.folder, "other-captions").row_id) == row_ids
    assert adverb_mining.check(verified.folder).passed


def test_a_split_of_someone_elses_keeps_its_parts_and_shows_its_leak(audited, tmp_path):
    theirs = tmp_path / "theirs"
    theirs.mkdir()
    (theirs / "train.csv").write_text("row_id,clip_id,action,adverb\n1,a,run,slowly\n2,b,run,quickly\n3,c,run,slowly")
    (theirs / "test.csv").write_text("row_id,clip_id,action,adverb\n4,a,run,slowly\n5,d,run,slowly\n6,e,run,slowly")
    audit = audited(theirs, {"part": "test"}, ann={"5": adverb("quickly"), "6": "wrong action"})
    verified = adverb_mining.audit_apply(audit, theirs, tmp_path / "verified")
    (name,) = verified.splits
    assert part(verified.folder, name, "test").clustered_adverb.tolist() == ["slowly", "quickly"]
    assert part(verified.folder, name, "train").clip_id.tolist() == ["a", "b", "c"]
    assert "no video of test is in train" in [broken["promise"] for broken in verified.splits[name]["promises_broken"]]


def test_an_audit_and_a_dataset_of_the_first_release(tmp_path):
    audit = shutil.copytree(RELEASED / "audit", tmp_path / "audit")
    overall = adverb_mining.audit_report(audit).overall
    verified = adverb_mining.audit_apply(audit, RELEASED / "dataset", tmp_path / "verified")
    assert (verified.judged, verified.reviewers) == (overall.judged, 2)
    assert verified.manifest["recipe"] == json.loads((RELEASED / "dataset/manifest.json").read_bytes())["recipe"]
    assert len(annotations(verified.folder)) == 160 - overall.counts["wrong action"] - overall.counts["wrong adverb"]
    assert adverb_mining.check(verified.folder).passed


def test_split_leaves_out_the_wrong_rows_of_a_table_of_verdicts(cli, dataset, audited, tmp_path):
    rows = annotations(dataset)
    audit = audited(
        dataset, ann={rows.row_id[0]: action("run"), rows.row_id[1]: "wrong adverb", rows.row_id[2]: "right"}
    )
    adverb_mining.audit_report(audit, out=tmp_path / "verdicts.csv")
    printed = cli("split", tmp_path / "verdicts.csv", "--out", tmp_path / "out", "--definitions", dataset.parent)
    assert "left out 2 rows that were judged wrong" in printed
    assert set(annotations(tmp_path / "out").row_id) == set(rows.row_id[2:])


def test_a_part_is_drawn_whole_or_in_part_and_is_the_population(cli, dataset, answer, tmp_path):
    test = part(dataset, "mine-seen", "test")
    command = ["audit", "sample", dataset, "--out", tmp_path, "--split", "mine-seen", "--part", "test"]
    assert f"Drew 10 of the {len(test)} rows of mine in the test part of mine-seen" in cli(*command, "--count", 10)
    answer(read_audit(tmp_path), "ann", ["right"] * 8 + ["wrong action"] * 2)
    assert adverb_mining.audit_report(tmp_path).overall.population == len(test)

    assert f"Took all {len(test)} rows" in cli(*command)
    audit = read_audit(tmp_path)
    assert set(audit.rows["row_id"].to_pylist()) == set(test.row_id)
    answer(audit, "ann", ["wrong action"] * (len(test) // 4) + ["right"] * len(test))
    assert "of the test part of mine-seen: 75.0% (95% interval 75.0% to 75.0%)" in cli("audit", "report", tmp_path)


def test_a_part_is_found_in_a_splits_own_folder_and_with_its_hidden_adverbs(dataset, tmp_path):
    adverb_mining.audit_sample(dataset / "splits/mine-unseen", tmp_path, part="unlabelled")
    rows = read_audit(tmp_path).rows
    assert set(rows["row_id"].to_pylist()) == set(part(dataset, "mine-unseen", "unlabelled").row_id)
    assert not rows["clustered_adverb"].null_count


@pytest.mark.parametrize(
    ("where", "options", "message"),
    [
        ("out", {"split": "mine"}, "No split is named 'mine'. Choose from mine-contrast, "),
        ("out", {"part": "test"}, "has several splits. Name one"),
        ("out", {"split": "mine-seen", "part": "dev"}, "No part is named 'dev'"),
        ("out", {"split": "mine-seen", "part": "unlabelled"}, "its unlabelled part has no rows"),
        ("mine.csv", {"split": "mine-seen"}, "not a folder of splits"),
    ],
)
def test_a_part_that_is_not_there(dataset, tmp_path, where, options, message):
    with pytest.raises(InputError, match=message):
        adverb_mining.audit_sample(dataset.parent / where, tmp_path, **options)

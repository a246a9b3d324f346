import random
import subprocess
import sys

import pandas as pd
import pytest
import spacy
from inputs import made_up, read, write_table

import adverb_mining
from adverb_mining import InputError, OutputError, resources
from adverb_mining.mining import mentions, screening
from adverb_mining.mining.shards import make_job


def mined(*arguments, **options):
    return pd.read_parquet(adverb_mining.mine(*arguments, **options).path)


def test_mentions_and_rejected_candidates(tmp_path):
    rows = [
        ("007", "A man chops onions quickly."),
        ("NA", "He never runs fast."),
        ("x", "A lake."),
        ("y", "A man chops onions quickly."),
    ]
    table = write_table(tmp_path / "t.csv", rows)
    columns = ["clip_id", "caption", "action", "adverb", "clustered_action", "clustered_adverb"]
    expected = [[clip, rows[0][1], "chop", "quickly", "cut", "quickly"] for clip in ("007", "y")]
    assert mined(table, tmp_path / "m.parquet")[columns].to_numpy().tolist() == expected
    assert mined(table, tmp_path / "m.parquet", keep_rejected=True).rejected_by.fillna("").tolist() == [
        "",
        "negated",
        "",
    ]


def test_captions_with_no_pair_give_an_empty_file(tmp_path):
    assert mined(write_table(tmp_path / "t.csv", [("a", "A lake.")]), tmp_path / "m.parquet").empty


@pytest.mark.parametrize("recipe", ["clean", "paper"])
def test_the_screen_changes_no_result(shared, recipe):
    texts = [row["caption"] for row in read(shared / "data/captions/activitynet")[1][::60]]
    texts += pd.read_csv(shared / "gold/dev.csv").caption.tolist()
    miner = make_job(recipe, None, None).miner()
    findings = list(miner.mine(texts, keep_rejected=True))
    passes = miner.screen.passes(texts)
    passes_for_rejected = miner.screen.passes(texts, keep_rejected=True)
    assert len(findings) > 200
    assert not passes.all()
    assert all(passes[number] for number, finding in findings if not finding.rejected_by)
    assert all(passes_for_rejected[number] for number, _ in findings)


def test_order_workers_and_blocks_change_no_row(tmp_path, monkeypatch):
    rows = made_up(1300)
    alone = mined(write_table(tmp_path / "t.csv", rows), tmp_path / "m.parquet", workers=1)
    assert len(alone) == len(rows)
    random.Random(1).shuffle(rows)
    for name, value in {"BYTES_WORTH_WORKERS": 1, "_MENTION_BATCH_BYTES": 9000, "BLOCK_BYTES": 70_000}.items():
        monkeypatch.setattr(mentions, name, value)
    monkeypatch.setattr(screening, "_BATCH_BYTES", 5000)
    together = mined(write_table(tmp_path / "t.csv", rows), tmp_path / "m.parquet", workers=2)
    assert together.clip_id.tolist() == [clip for clip, _ in rows]
    assert together.sort_values("clip_id", ignore_index=True).equals(alone.sort_values("clip_id", ignore_index=True))


class Stop(Exception):
    pass


def stop_at_300(task, done, total):
    if task.startswith("Parsing") and done >= 300:
        raise Stop


@pytest.mark.parametrize("change", [None, "captions", "vocabulary", "parser"])
def test_a_stopped_run_resumes_but_never_from_a_stale_shard(tmp_path, monkeypatch, change):
    monkeypatch.setattr(mentions, "SHARD_BYTES", 3000)
    rows = made_up(500)
    out = tmp_path / "out/m.parquet"
    options = {}
    table = write_table(tmp_path / "t.csv", rows)
    with pytest.raises(Stop):
        adverb_mining.mine(table, out, progress=stop_at_300)
    assert not out.exists()
    if change == "captions":
        write_table(table, [(clip, caption.replace("room", "hall")) for clip, caption in rows])
    elif change == "vocabulary":
        (tmp_path / "verbs.toml").write_text('slice = ["cut"]\n')
        options = {"clusters": tmp_path}
    elif change == "parser":
        spacy.load(resources.PARSER).to_disk(tmp_path / "other")
        (tmp_path / "other/note").write_text("changed")
        options = {"model": tmp_path / "other"}
    result = adverb_mining.mine(table, out, **options)
    resumed = result.corpora["t"].get("resumed_captions", 0)
    assert resumed == 0 if change else 300 <= resumed < 400
    assert [path.name for path in out.parent.iterdir()] == ["m.parquet"]
    assert pd.read_parquet(out).equals(mined(table, tmp_path / "fresh.parquet", **options))


def test_a_model_that_cannot_parse_is_refused(tmp_path):
    spacy.blank("en").to_disk(tmp_path / "blank")
    with pytest.raises(InputError, match="no tagger or no parser"):
        adverb_mining.explain("A man runs fast", model=tmp_path / "blank")
    with pytest.raises(InputError, match="no such spaCy pipeline"):
        adverb_mining.mine("sample", tmp_path / "m.parquet", model="en_core_web_none")


def test_only_earlier_mentions_are_overwritten(tmp_path):
    path = tmp_path / "mine.parquet"
    pd.DataFrame(made_up(3), columns=["clip_id", "caption"]).to_parquet(path)
    before = path.read_bytes()
    for source, message in ((path, "also the input"), ("sample", "not an earlier result")):
        with pytest.raises(OutputError, match=message):
            adverb_mining.mine(source, path)
    assert path.read_bytes() == before


def test_quality_on_the_shared_labels(shared, tmp_path):
    out = adverb_mining.mine(shared / "gold/dev.csv", tmp_path / "m.parquet").path
    command = [sys.executable, shared / "gold/score.py", shared / "gold/dev.csv", out]
    _, precision, _, recall = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert float(precision) >= 0.97
    assert float(recall) >= 0.95

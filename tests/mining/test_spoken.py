"""The rules for speech and its judge, on model-written lines."""

import pandas as pd
import pytest

import adverb_mining
from adverb_mining import resources
from adverb_mining.mining.miner import Miner
from adverb_mining.mining.shards import make_job
from adverb_mining.mining.spoken.judge import weights_digest
from adverb_mining.mining.spoken.rules import SPOKEN_RULES
from adverb_mining.vocabulary.recipe import load_recipe

REJECTED = {
    "spoken-figure": [
        "so let's jump right in",
        "feel free to reach out to me",
        "looking back on it i was wrong",
        "this will make the exercise harder",
        "just take it slow",
    ],
    "spoken-warning": [
        "if you press too hard it breaks",
        "people often lean too far forward",
        "you don't want the sauce boiling rapidly",
    ],
    "spoken-doubt": [
        "sometimes the labels fall off",
        "because the shrimp cook faster",
    ],
}
KEPT = {
    "now you want to slowly pour the milk": "pour:slowly",
    "Then we'll gently press the edges.": "press:gently",
    "okay so i'm going to chop the onions quickly": "cut:quickly",
    "don't forget to stir it occasionally": "mix:periodically",
    "exhale and lean forward": "tilt:forwards",
    "look up to the sky": "look:upwards",
    "and he runs fast": "run:quickly",
    "today we are cooking outdoors": "cook:outdoor",
}
TRUE = "now we're gonna stir the soup slowly"
FIGURE = "okay so let's jump right in"


@pytest.fixture(scope="module")
def miner():
    return Miner(load_recipe(), spoken=True)


def verdicts(miner, line):
    return {finding.rejected_by for _, finding in miner.mine([line], keep_rejected=True)}


def mined(path, **options):
    result = adverb_mining.mine(path, path.with_name("mentions.parquet"), **options)
    (provenance,) = result.corpora.values()
    return sorted(pd.read_parquet(result.path).action), provenance.get("speech_judge")


def subtitles(path, lines):
    cues = [f"{minute}\n00:0{minute}:00,000 --> 00:0{minute}:04,000\n{line}\n" for minute, line in enumerate(lines, 1)]
    path.write_text("\n".join(cues))
    return path


@pytest.mark.parametrize("rule", SPOKEN_RULES)
def test_a_rule_rejects_in_speech_alone(miner, rule):
    written = Miner(load_recipe())
    for line in REJECTED[rule]:
        assert rule in verdicts(miner, line), line
        assert None in verdicts(written, line), line


@pytest.mark.parametrize("line", KEPT)
def test_what_is_kept(miner, line):
    pairs = [f"{finding.clustered_action}:{finding.clustered_adverb}" for _, finding in miner.mine([line])]
    assert pairs == [KEPT[line]]


def test_a_plain_step_in_words_of_ones_own_is_kept(tmp_path):
    (tmp_path / "verbs.toml").write_text((resources.CLUSTERS / "verbs.toml").read_text() + 'weld = ["weld"]\n')
    miner = Miner(load_recipe(clusters=tmp_path), spoken=True)
    assert verdicts(miner, "now i'm going to carefully weld the seam") == {None}


def test_subtitles_are_judged_and_the_judge_is_recorded(tmp_path):
    path = subtitles(tmp_path / "talk.srt", [FIGURE, TRUE])
    assert mined(path) == (["stir"], {"name": "bundled", "sha256": weights_digest()})


def test_a_recipe_without_rules_for_speech_records_no_judge(tmp_path):
    path = subtitles(tmp_path / "talk.srt", ["if you press too hard it breaks"])
    assert mined(path, recipe="paper") == (["press"], None)


@pytest.mark.parametrize(
    ("header", "first", "is_speech"),
    [
        ("clip_id,caption", TRUE, True),
        ("clip_id,transcript", "stir the soup slowly", True),
        ("clip_id,caption", "A cook stirs the soup slowly.", False),
        ("clip_id,narration", "I stir your soup slowly", False),
        ("clip_id,caption", "You see a cook who stirs the soup slowly.", False),
    ],
)
def test_a_table_is_judged_only_if_it_holds_speech(tmp_path, header, first, is_speech):
    path = tmp_path / "table.csv"
    path.write_text(f"{header}\na,{first}\nb,you jump right in\n")
    actions, judge = mined(path)
    assert actions == (["stir"] if is_speech else ["jump", "stir"])
    assert bool(judge) == is_speech


def test_the_guess_is_told_and_can_be_overruled(tmp_path, cli):
    written = tmp_path / "written.csv"
    written.write_text("clip_id,caption\na,stir the soup slowly\nb,jump right in\n")
    talk = tmp_path / "talk.csv"
    talk.write_text(f"clip_id,caption\na,{TRUE}\nb,{FIGURE}\n")
    shown = cli("mine", written, talk, "--out", tmp_path / "guessed.parquet")
    assert "written: taken for written captions. If it is transcribed speech, give --speech." in shown
    assert "talk: taken for transcribed speech. If it is written, give --no-speech." in shown
    assert "taken for" not in cli("mine", talk, "--no-speech", "--out", tmp_path / "told.parquet")
    assert sorted(pd.read_parquet(tmp_path / "told.parquet").action) == ["jump", "stir"]
    assert mined(written, speech=True)[0] == ["stir"]
    assert mined(subtitles(tmp_path / "talk.srt", [FIGURE]), speech=False) == (["jump"], None)
    assert "rejected by spoken-figure" in cli("explain", FIGURE, "--speech")


def test_howto100ms_tables_are_speech(tmp_path):
    (tmp_path / "captions").mkdir()
    for video, line in {"soupvideo01": "stir the soup slowly", "cakevideo02": "jump right in"}.items():
        (tmp_path / "captions" / f"{video}.csv").write_text(f"start,end,text\n0.5,4.0,{line}\n")
    assert mined(tmp_path / "captions")[0] == ["stir"]


def test_one_run_judges_only_its_narration(tmp_path):
    talk = subtitles(tmp_path / "talk.srt", [FIGURE, TRUE])
    (tmp_path / "written.csv").write_text("clip_id,caption\na,Two boys jump right in\n")
    corpora = adverb_mining.mine([talk, tmp_path / "written.csv"], tmp_path / "mentions.parquet").corpora
    assert corpora["talk"]["speech_judge"]["sha256"] == weights_digest()
    assert "speech_judge" not in corpora["written"]
    assert [corpus["stages"][3]["kept"] for corpus in corpora.values()] == [1, 1]


def test_other_weights_give_other_shards(tmp_path, monkeypatch):
    monkeypatch.setattr("adverb_mining.mining.shards._miners", {})  # as in a new worker
    job = make_job("clean", None, None)
    spoken = job.for_speech()
    (tmp_path / "weights.json").write_text('{"threshold": 0, "weights": {}}')
    monkeypatch.setattr(resources, "SPEECH_JUDGE", tmp_path / "weights.json")
    assert len({job.key, spoken.key, job.for_speech().key}) == 3
    with pytest.raises(adverb_mining.InputError, match="A worker has another"):
        spoken.miner()

import json

import pandas as pd
import pytest

import adverb_mining
from adverb_mining.corpora.narration import LONGEST_WINDOW, windows
from adverb_mining.corpora.speech import SpokenWord, read_speech
from adverb_mining.io.user_file import File

ROLLING = """WEBVTT
Kind: captions

00:01:00.000 --> 00:01:02.990 align:start
\x20
now<00:01:00.500><c> you</c><00:01:01.000><c> want</c><00:01:01.500><c> to</c><00:01:02.000><c> slowly</c>

00:01:02.990 --> 00:01:03.000 align:start
now you want to slowly
\x20

00:01:03.000 --> 00:01:06.000 align:start
now you want to slowly
pour<00:01:03.500><c> the</c><00:01:04.000><c> salt</c><00:01:04.500><c> &amp;</c><00:01:05.000><c> oil</c>

00:03:00.000 --> 00:03:20.000
[Music]
"""
SRT = """1
00:01:00,000 --> 00:01:03,000
<i>now you want to slowly</i>

2
00:01:03,000 --> 00:01:06,000
now you want to slowly
pour the salt & oil

3
00:03:00,000 --> 00:03:20,000
[Music]
"""
SPOKEN = "now you want to slowly pour the salt & oil"
SEGMENTS = [{"utf8": f" {word}", "tOffsetMs": 600 * place} for place, word in enumerate(SPOKEN.split())]
JSON3 = json.dumps({"events": [{"tStartMs": 0, "dDurationMs": 200_000}, {"tStartMs": 60_000, "segs": SEGMENTS}]})


@pytest.mark.parametrize(
    ("suffix", "text"), [("vtt", ROLLING), ("srt", SRT), ("json3", JSON3)], ids=["vtt", "srt", "json3"]
)
@pytest.mark.parametrize("windows_style", [False, True])
def test_a_pair_gets_the_clip_around_its_verb(tmp_path, suffix, text, windows_style):
    path = tmp_path / f"Soup [-bcdefghijk].en-orig.{suffix}"
    path.write_bytes(("\ufeff" + text.replace("\n", "\r\n") if windows_style else text).encode())
    (row,) = pd.read_parquet(adverb_mining.mine(path, tmp_path / "m.parquet").path).itertuples()
    assert (row.caption, row.action, row.adverb) == (SPOKEN, "pour", "slowly")
    assert (row.clip_id, row.youtube_id, row.start_time, row.end_time) == ("-bcdefghijk_53_73", "-bcdefghijk", 53, 73)


def test_a_clip_stays_inside_the_video(tmp_path):
    (tmp_path / "short.srt").write_text("1\n00:00:01,000 --> 00:00:05,500\nStir the soup gently.\n")
    mentions = pd.read_parquet(adverb_mining.mine(tmp_path / "short.srt", tmp_path / "m.parquet").path)
    assert mentions[["start_time", "end_time"]].to_numpy().tolist() == [[0, 5]]


def test_a_cue_with_impossible_times_is_counted(tmp_path):
    (tmp_path / "a.srt").write_text(SRT.replace("00:03:00", "00:0x:00"))
    account = adverb_mining.mine(tmp_path / "a.srt", tmp_path / "m.parquet").corpora["a"]
    assert account["stages"][0]["dropped"] == {"a cue's times cannot be read": 1}


def test_words_said_twice_are_not_a_rolling_caption(tmp_path):
    (tmp_path / "a.srt").write_text("".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n + 1},000\none two\n\n" for n in (1, 2)))
    assert len(read_speech(File(tmp_path / "a.srt")).words) == 4


def test_a_folder_reads_each_video_once_and_survives_a_broken_file(tmp_path):
    folder = tmp_path / "talks"
    folder.mkdir()
    for name, text in {"a.en.vtt": ROLLING, "a.en.srt": SRT, "b.vtt": "<html>", "c.json3": "[1]", "d.srt": SRT}.items():
        (folder / name).write_text(text)
    mined = adverb_mining.mine(folder, tmp_path / "m.parquet")
    assert pd.read_parquet(mined.path).youtube_id.tolist() == ["a", "d"]
    assert mined.corpora["talks"]["skipped_files"] == ["a.en.srt"]
    assert [one["file"] for one in mined.corpora["talks"]["unusable_records"]] == ["b.vtt", "c.json3"]


def test_unpunctuated_speech_is_cut_between_clauses():
    words = ("we take the big red onion from the basket and chop it very finely on the board " * 20).split()
    cut = [
        [word.text for word in window]
        for window in windows([SpokenWord(word, place / 4) for place, word in enumerate(words)])
    ]
    assert [word for window in cut for word in window] == words
    assert max(map(len, cut)) <= LONGEST_WINDOW
    assert {window[0] for window in cut} <= {"we", "and"}


def test_real_rolling_captions_give_the_words_of_their_srt(shared):
    vtt = read_speech(File(shared / "data/subtitles/manifesto.vtt")).words
    srt = read_speech(File(shared / "data/subtitles/manifesto.srt")).words
    assert [word.text for word in vtt] == [word.text for word in srt]
    assert len(vtt) > 200

import json

import pyarrow.parquet as pq
import pytest
from loopback import send

import adverb_mining
from adverb_mining import InputError, download_subtitles
from adverb_mining.clips.clip_requests import wanted_videos
from adverb_mining.corpora.speech import read_speech
from adverb_mining.io.user_file import File

A = "aaaaaaaaaaa"
B = "-bbbbbbbbbb"
C = "ccccccccccc"
WORDS = [{"utf8": f" {word}", "tOffsetMs": 300 * n} for n, word in enumerate(["we", "stir", "the", "soup", "slowly"])]
JSON3 = json.dumps({"events": [{"tStartMs": 30000, "dDurationMs": 3000, "segs": WORDS}]}).encode()
VTT = b"WEBVTT\n\n00:00:30.000 --> 00:00:33.000\nShe chops the onions quickly.\n"


@pytest.fixture
def fetch(site, tmp_path):
    vtt = {"ext": "vtt", "url": site.host("track.vtt", VTT)}
    json3 = {"ext": "json3", "url": site.host("track.json3", JSON3)}
    translated = [{"ext": "json3", "url": site.host("translated.json3", JSON3)}]
    site.add(A, automatic_captions={"en": translated, "en-orig": [json3, vtt]}, subtitles={"en": [vtt]})
    site.add(B, subtitles={"en-GB": [{"ext": "vtt", "data": VTT.decode()}], "de": [vtt]})
    site.add(C, automatic_captions={"en": translated, "de-orig": [json3]})
    return lambda videos, **options: download_subtitles(videos, tmp_path / "out", per_hour=0, **options)


def test_a_list_of_videos_goes_to_subtitles_and_on_to_mentions(cli, site, fetch, tmp_path):
    (tmp_path / "videos.txt").write_text(f"{A}\nhttps://youtu.be/{B}\n{C}\n")
    for _ in range(2):
        shown = cli("download", "subtitles", tmp_path / "videos.txt", "--out", tmp_path / "out", "--per-hour", 0)
    assert "2 of 3 subtitle files" in shown and "it has de-orig" in shown
    files = {path.name: path.read_bytes() for path in (tmp_path / "out").glob("[!.]*")}
    assert files == {f"{A}.en.json3": JSON3, f"{B}.en.vtt": VTT}
    assert site.asked() == {A: 1, B: 1, C: 1}
    assert "translated.json3" not in {name for name, *_ in site.requests}
    mentions = pq.read_table(adverb_mining.mine(tmp_path / "out", tmp_path / "mentions.parquet").path)
    pairs = {(row["youtube_id"], row["adverb"]) for row in mentions.to_pylist()}
    assert pairs == {(A, "slowly"), (B, "quickly")}


def test_languages_and_kinds(fetch):
    assert [path.name for path in fetch([A], prefer="manual").files.values()] == [f"{A}.en.vtt"]
    assert [path.name for path in fetch([A, B, C], language="de").files.values()] == [f"{B}.de.vtt", f"{C}.de.json3"]
    with pytest.raises(InputError, match="`language`"):
        fetch(A, language="../en")


def test_a_rate_limit_on_the_track_pauses(site, fetch):
    site.refusals["track.json3"] = [429]
    assert fetch(A, pause=0.01).counts == {"done": 1}
    assert site.asked() == {A: 2}


@pytest.mark.parametrize("answer", [b"", b"<html>", JSON3[:50]], ids=["empty", "page", "half"])
def test_what_is_not_a_subtitle_file_is_not_kept(site, fetch, tmp_path, answer):
    site.files["track.json3"] = answer
    assert fetch(A).counts == {"failed": 1}
    assert not list((tmp_path / "out").glob("[!.]*"))
    site.files["track.json3"] = JSON3
    assert fetch(A).counts == {"done": 1}


def test_a_track_is_taken_up_after_a_drop(site, fetch):
    site.refusals["track.json3"] = [lambda request: send(request, JSON3, cut_at=50)]
    assert [path.read_bytes() for path in fetch(A).files.values()] == [JSON3]


def test_a_track_in_segments_is_kept_only_if_none_is_missing(site, fetch):
    playlist = b"#EXTM3U\n#EXTINF:40,\ntrack.vtt\n#EXTINF:40,\nlater.vtt\n#EXT-X-ENDLIST\n"
    site.add(A, subtitles={"en": [{"ext": "vtt", "url": site.host("track.m3u8", playlist), "protocol": "m3u8"}]})
    assert fetch(A).counts == {"failed": 1}
    site.host("later.vtt", b"WEBVTT\n\n00:00:50.000 --> 00:00:53.000\nShe stirs them.\n")
    [path] = fetch(A).files.values()
    assert "chops" in path.read_text() and "stirs" in path.read_text()


PO_TOKEN = (
    f"{C}: There are missing subtitles languages because a PO token was not provided. "
    "Automatic captions for 1 languages are missing."
)


@pytest.mark.parametrize(
    ("warning", "state"),
    [
        (PO_TOKEN, "withheld"),
        (f"{C}: Some web client subtitles require a PO Token which was not provided.", "withheld"),
        ("Unable to download API page: HTTP Error 429: Too Many Requests", "rate-limited"),
        ("Unable to download subtitles: HTTP Error 503: Service Unavailable", "failed"),
    ],
)
def test_subtitles_that_were_left_out_with_a_warning_are_asked_for_again(site, fetch, warning, state):
    site.pages[C]["warnings"] = [warning]
    assert fetch(C, pause=0).counts == {state: 1}
    site.pages[C] = site.pages[A] | {"warnings": [warning]}
    assert fetch(C).counts == {"done": 1}


def test_withheld_subtitles_are_never_given_up_and_their_warning_stays_with_its_video(site, fetch):
    site.add(A, warnings=[PO_TOKEN])
    site.pages[C]["warnings"] = ["web client https formats require a GVS PO Token which was not provided."]
    for _ in range(4):
        assert [entry.state for entry in fetch([A, C], workers=1).entries] == ["withheld", "no-subtitles"]
    assert site.asked() == {A: 4, C: 1}


def test_a_run_in_which_all_subtitles_are_withheld_ends_and_the_next_goes_further(site, fetch):
    videos = [f"{number:011}" for number in range(22)]
    for video in videos:
        site.add(video, warnings=[PO_TOKEN])
    first = fetch(videos, workers=1)
    assert first.counts == {"waiting": 2, "withheld": 20} and "PO token" in first.stopped
    assert fetch(videos, workers=1).counts == {"withheld": 22}


def test_what_an_earlier_release_may_have_misjudged_gets_one_more_try(site, fetch):
    ledger = fetch([A, B, C], limit=0).ledger
    lines = []
    for line, state in zip(ledger.read_text().splitlines(), ["no-subtitles", "gave-up", "no-subtitles"], strict=True):
        lines.append(json.dumps(json.loads(line) | {"state": state, "settings": "0123456789ab"}))
    ledger.write_text("\n".join(lines))
    for _ in range(2):
        assert fetch([A, B, C]).counts == {"done": 2, "no-subtitles": 1}
    assert site.asked() == {A: 1, B: 1, C: 1}


def test_json3_may_lack_any_field(site, fetch):
    events = [
        {"segs": [{"utf8": "first"}]},
        {},
        {"tStartMs": 5000, "segs": [{"utf8": "stir"}, {"tOffsetMs": 500}, {"utf8": None}, {"utf8": " it"}]},
        {"tStartMs": None, "dDurationMs": None, "segs": [{"utf8": "slowly", "tOffsetMs": None}]},
        {"tStartMs": 9000, "segs": None},
    ]
    site.files["track.json3"] = json.dumps({"events": events}).encode()
    [path] = fetch(A).files.values()
    assert read_speech(File(path)) == ([("first", 0), ("stir", 5), ("it", 5.5), ("slowly", 5.5)], 9, 0)
    path.unlink()
    site.files["track.json3"] = b'{"wireMagic": "pb3"}'
    assert fetch(A).counts == {"done": 1}
    assert read_speech(File(path)).words == []


def test_a_dead_video_is_not_taken_for_one_without_subtitles(site, fetch):
    site.refusals[A] = ["Private video"]
    assert fetch(A).counts == {"gone": 1}


def test_a_file_that_is_already_there_is_kept(site, fetch, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / f"{A}.en.vtt").write_bytes(VTT)
    assert fetch(A).files == {f"{A}.en": tmp_path / "out" / f"{A}.en.vtt"}
    assert not site.requests


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", f"\ufeff# cooking, mostly\r\n{A}  # soup\r\n\r\n {B}\r\nhttps://www.youtube.com/watch?v={A}&t=1"),
        ("list", f"{A}\n{B}\n"),
        ("list.csv", f'"{A}"\n{B},\n'),
        ("table.csv", f"Title;Video ID\nSoup;{A}\nStew;'{B}\n"),
        ("table.tsv", f"id\turl\n1\thttps://youtu.be/{A}\n2\thttps://youtu.be/{B}\n"),
        ("table.jsonl", f'{{"id": "{A}"}}\n{{"id": "{B}"}}\n'),
    ],
)
def test_lists_as_people_save_them(tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert wanted_videos([tmp_path / name]) == [A, B]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("list.txt", f"{A}\nmy soup video\n", "line 2"),
        ("list.txt", "# nothing yet\n", "names no video"),
        ("table.csv", f"title,code\nSoup,{A}\n", "no column is named youtube_id"),
    ],
)
def test_an_unclear_list_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        wanted_videos([tmp_path / name])

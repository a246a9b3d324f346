"""Failures, second runs, kills, and what is already in the folder."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from threading import Event

import pandas as pd
import pytest
from loopback import send
from needs import ROOT
from video_site import client_for, ffmpeg, frame_numbers, write_clips
from yt_dlp import YoutubeDL

from adverb_mining import InputError, OutputError, download_clips
from adverb_mining.clips.clip_names import clips_in

A = "aaaaaaaaaaa"
B = "bbbbbbbbbbb"
C = "ccccccccccc"
COOKIES = "# Netscape HTTP Cookie File\r\n127.0.0.1\tFALSE\t/\tFALSE\t4102444800\tviewer\tadult\r\n"


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def fetch(site, video, tmp_path, out):
    for name in (A, B, C):
        site.add(name, video, duration=10)

    def run(*clips, **options):
        path = write_clips(tmp_path / "a.csv", clips or [("one", A, 1, 1.4)])
        return download_clips(path, out, **{"per_hour": 0, "pause": 0.05} | options)

    return run


def test_each_message_is_sorted_and_only_what_can_succeed_is_asked_again(site, fetch):
    messages = {
        "Private video. Sign in if you've been granted access to this video": "gone",
        "Video unavailable. This video has been removed by the uploader": "gone",
        "The YouTube account associated with this video has been terminated.": "gone",
        "This video has been removed for violating YouTube's Terms of Service": "gone",
        "The uploader has not made this video available in your country": "region",
        "Video unavailable. Its owner has blocked it in your country on copyright grounds": "region",
        "Sign in to confirm your age. This video may be inappropriate for some users.": "needs-cookies",
        "Video unavailable": "failed",
        403: "failed",
    }
    videos = [f"{number:011}" for number in range(len(messages))]
    for name, message in zip(videos, messages, strict=True):
        site.refusals[name] = [message] * 9
    clips = [(name, name, 0, 1) for name in videos]
    assert [entry.state for entry in fetch(*clips).entries] == list(messages.values())
    for _ in range(3):
        last = fetch(*clips)
    assert [site.asked()[name] for name in videos] == [1] * 7 + [3] * 2
    assert last.counts == {"gave-up": 2, "needs-cookies": 1, "region": 2, "gone": 4}
    fetch(*clips, retry="region")
    assert [site.asked()[name] for name in videos] == [1] * 4 + [2, 2, 1, 3, 3]


def test_a_new_yt_dlp_gets_new_attempts(site, fetch, monkeypatch):
    site.refusals[A] = ["Signature extraction failed"] * 3
    assert [fetch().entries[0].state for _ in range(4)] == ["failed", "failed", "gave-up", "gave-up"]
    monkeypatch.setattr("adverb_mining.clips.site.yt_dlp_version", "2099.1.1")
    assert fetch().counts == {"done": 1}


@pytest.mark.parametrize(
    ("name", "refusal"),
    [
        (A, "Video unavailable. This content isn\u2019t available, try again later."),
        (A, "Sign in to confirm you're not a bot"),
        (A, 429),
        (f"{A}-video.mp4", 429),
    ],
)
def test_a_rate_limit_pauses_and_costs_no_attempt(site, fetch, caplog, name, refusal):
    site.refusals[name] = [refusal]
    [entry] = fetch(pause=0.2).entries
    assert (entry.state, entry.attempts) == ("done", 1)
    times = [when for asked, when, _ in site.requests if asked == A]
    assert len(times) == 2
    assert times[1] - times[0] >= 0.2
    assert "Pausing until" in caplog.text


def test_a_lasting_rate_limit_ends_the_run_and_the_next_resumes(site, fetch):
    site.refusals[A] = [429] * 4
    site.refusals[B] = [429] * 3
    clips = ("one", A, 1, 1.4), ("two", B, 1, 1.4)
    stopped = fetch(*clips, workers=1, pause=0.01)
    assert [entry.state for entry in stopped.entries] == ["rate-limited", "waiting"]
    assert "still limiting" in stopped.stopped
    assert site.asked() == {A: 4, B: 3}
    assert not any(entry.attempts for entry in stopped.entries)
    assert list(fetch(*clips, limit=1).files) == ["two"]
    assert fetch(*clips).counts == {"done": 2}


def test_a_video_that_is_always_refused_as_by_a_rate_limit_costs_one_pause_ever(site, fetch, caplog):
    site.refusals[A] = ["Video unavailable. This content isn't available."] * 9
    clips = ("one", A, 1, 1.4), ("two", B, 1, 1.4)
    for _ in range(2):
        fetched = fetch(*clips, workers=1)
        assert [(entry.state, entry.attempts) for entry in fetched.entries] == [("rate-limited", 0), ("done", 1)]
        assert not fetched.stopped
    assert caplog.text.count("Pausing until") == 1


def test_a_page_that_is_answered_does_not_disprove_a_limit_on_streams(site, fetch):
    site.refusals[f"{A}-video.mp4"] = [429] * 4
    assert "still limiting" in fetch(("one", A, 1, 1.4), ("two", B, 1, 1.4), workers=1, pause=0.01).stopped
    assert site.asked() == {A: 4}


def test_another_site_s_answer_does_not_disprove_a_rate_limit(site, fetch, monkeypatch):
    monkeypatch.setattr("adverb_mining.clips.site.YoutubeDL", YoutubeDL)
    site.refusals[f"{A}-video.mp4"] = [429] * 4
    limited = site.pages[A]["formats"][0]["url"]
    elsewhere = site.pages[B]["formats"][0]["url"].replace("127.0.0.1", "localhost")
    assert (
        "still limiting" in fetch(("two", elsewhere, 1, 1.4), ("one", limited, 1, 1.4), workers=1, pause=0.01).stopped
    )


def test_videos_that_are_never_reachable_do_not_keep_the_others_from_their_retry(site, fetch):
    clips = [(f"clip{number}", f"{number:011}", 0, 1) for number in range(6)]
    for _, name, *_ in clips:
        site.refusals[name] = ["Read timed out"] * 2
    assert fetch(*clips, workers=1).stopped
    assert fetch(*clips, workers=1).stopped is None
    assert site.asked()["00000000004"] == 2


def test_being_offline_ends_the_run_and_costs_no_attempt(site, fetch, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        offline = client_for(f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setattr("adverb_mining.clips.site.YoutubeDL", offline)
        fetched = fetch(*((f"clip{number}", f"{number:011}", 0, 1) for number in range(8)), workers=1)
    assert fetched.counts == {"waiting": 3, "unreachable": 5}
    assert "network" in fetched.stopped
    assert not any(entry.attempts for entry in fetched.entries)


def test_when_every_video_fails_the_run_ends_and_the_next_goes_further(fetch):
    clips = [(f"clip{number}", f"{number:011}", 0, 1) for number in range(25)]
    first = fetch(*clips, workers=1)
    assert first.counts == {"waiting": 5, "failed": 20} and "upgrade yt-dlp" in first.stopped
    second = fetch(*clips, workers=1)
    assert (second.counts, second.stopped) == ({"failed": 25}, None)


def test_a_refused_stream_is_named_without_its_signature(site, fetch):
    site.pages[A]["formats"][0]["url"] += "?signature=secret"
    site.refusals[f"{A}-video.mp4"] = [403]
    [entry] = fetch().entries
    assert entry.state == "failed" and "403" in entry.detail and "secret" not in entry.detail
    assert fetch().counts == {"done": 1}


def test_a_signature_in_a_path_stays_out_of_the_ledger(site, fetch):
    site.refusals[A] = ["Cannot read https://rr1.googlevideo.com/videoplayback/ip/192.0.2.1/sig/secret/seg.ts today"]
    fetched = fetch()
    assert "https://rr1.googlevideo.com today" in fetched.entries[0].detail
    assert "secret" not in fetched.ledger.read_text()


@pytest.mark.parametrize("broken", ["picture", "sound"])
def test_a_stream_that_breaks_off_gives_no_clip(site, fetch, video, tmp_path, out, broken):
    for name, option in (("picture", "-an"), ("sound", "-vn")):
        ffmpeg("-i", video, option, "-c", "copy", "-movflags", "+faststart", tmp_path / f"{name}.mp4")
    site.add(A, tmp_path / "picture.mp4", tmp_path / "sound.mp4")
    content = site.files[f"{A}-{broken}.mp4"]
    site.refusals[f"{A}-{broken}.mp4"] = [
        lambda request: send(request, content, cut_at=len(content) * 4 // 5),
        *[403] * 50,
    ]
    assert fetch(("one", A, 0, 10)).counts == {"failed": 1}
    assert not clips_in(out)


def test_a_dropped_connection_is_taken_up_again(site, fetch, video):
    content = video.read_bytes()
    site.refusals[f"{A}-video.mp4"] = [lambda request: send(request, content, cut_at=len(content) // 2)]
    assert frame_numbers(fetch(("one", A, 0, 10)).files["one"]) == list(range(250))


def test_spans_past_the_end_of_a_download(site, fetch):
    clips = ("far", A, 60, 70), ("near", A, 10.5, 12), ("over", A, 8, 14)
    assert [entry.state for entry in fetch(*clips).entries] == ["bad-span", "bad-span", "shortened"]
    fetch(*clips)
    assert site.asked() == {A: 1}
    assert fetch(("far", A, 6, 7)).counts == {"done": 1}


def test_the_command_prints_none_of_yt_dlp_s_errors_and_no_signature(cli, site, fetch, tmp_path, out, caplog):
    site.pages[A]["warnings"] = ["Skipping https://example.org/a?signature=secret"]
    site.refusals[B] = ["Private video"]
    clips = write_clips(tmp_path / "a.csv", [("one", A, 1, 1.4), ("two", B, 0, 1)])
    cli("download", "clips", clips, "--out", out, "--per-hour", 0)
    assert "Skipping https://example.org/a" in caplog.text
    assert "secret" not in caplog.text and "Private video" not in caplog.text


def test_a_video_that_comes_only_as_dash_segments_says_so(site, fetch):
    site.pages[A]["formats"][0]["protocol"] = "http_dash_segments"
    assert fetch().entries[0].detail.endswith("no stream as a plain file or as HLS")


def test_playlists_live_streams_and_local_files_are_refused(site, fetch, video):
    site.pages[A] = {"_type": "playlist", "entries": []}
    site.pages[B]["is_live"] = True
    site.pages[C]["formats"] = [{"url": video.as_uri(), "protocol": "https"}]
    fetched = fetch(*((name, name, 0, 1) for name in (A, B, C)), ("file", video.as_uri(), 0, 1))
    assert [entry.state for entry in fetched.entries] == ["no-address", "no-address", "failed", "no-address"]


def test_cookies_reach_the_page_and_the_stream_and_their_file_is_left_alone(site, fetch, tmp_path):
    site.refusals[A] = ["Sign in to confirm your age"]
    assert fetch().counts == {"needs-cookies": 1}
    site.requests.clear()
    (tmp_path / "cookies.txt").write_bytes(COOKIES.encode("utf-8-sig"))
    fetched = fetch(cookies=tmp_path / "cookies.txt")
    assert fetched.counts == {"done": 1}
    assert {(name, headers["Cookie"]) for name, _, headers in site.requests} == {
        (A, "viewer=adult"),
        (f"{A}-video.mp4", "viewer=adult"),
    }
    assert (tmp_path / "cookies.txt").read_bytes() == COOKIES.encode("utf-8-sig")
    assert "adult" not in fetched.ledger.read_text()


def test_odd_ids_stay_inside_the_folder_and_are_found_again(fetch, tmp_path, out):
    ids = ["../up", "-y", ".hidden", "$(touch x);%d", "Case", "case", "é" * 300, "é" * 301]
    clips = [(clip_id, A, number * 0.2, number * 0.2 + 0.2) for number, clip_id in enumerate(ids)]
    files = fetch(*clips).files
    assert files == clips_in(out)
    assert [frame_numbers(files[clip_id])[0] for clip_id in ids] == list(range(0, 40, 5))
    assert len({path.name.lower() for path in files.values()}) == len(ids)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.csv", "out"]
    again = fetch(*reversed(clips))
    assert (again.new, again.files) == (0, files)


def test_a_deleted_or_damaged_clip_is_fetched_again_and_a_lost_ledger_is_rebuilt(site, fetch):
    clips = ("one", A, 1, 2), ("two", B, 1, 2), ("three", C, 1, 2)
    first = fetch(*clips)
    first.files["one"].unlink()
    os.truncate(first.files["two"], 900)
    assert fetch(*clips).new == 2
    first.ledger.unlink()
    assert fetch(*clips).counts == {"done": 3}
    assert site.asked() == {A: 2, B: 2, C: 1}


def test_no_other_file_is_replaced(site, fetch, video, out):
    fetch(("moved", A, 1, 2)).ledger.unlink()
    fetch(("moved", A, 1, 2))  # with no ledger, the file counts as the user's
    shutil.copy(video, out / "long.mp4")
    (out / "text.mp4").write_text("mine")
    before = {path: path.read_bytes() for path in out.glob("*.mp4")}
    for _ in range(2):
        assert fetch(("moved", A, 5, 6), ("long", A, 1, 2), ("text", A, 1, 2)).counts == {"in-the-way": 3}
    assert {path: path.read_bytes() for path in out.glob("*.mp4")} == before
    (out / "moved.mp4").unlink()
    assert frame_numbers(fetch(("moved", A, 5, 6)).files["moved"])[0] == 125


def test_videos_on_disk_fill_in_for_dead_ones_and_erase_no_reason(site, fetch, video, tmp_path):
    site.refusals[A] = ["Private video"]
    site.refusals[B] = ["Private video"]
    clips = ("one", A, 1, 2), ("two", B, 1, 2)
    fetch(*clips)
    (tmp_path / "videos").mkdir()
    shutil.copy(video, tmp_path / "videos" / f"{A}.mp4")
    assert fetch(*clips, from_=tmp_path / "videos").counts == {"done": 1, "no-video": 1}
    assert fetch(*clips).counts == {"done": 1, "gone": 1}
    assert site.asked() == {A: 1, B: 1}


def test_the_ledger_is_a_table_that_survives_a_torn_line_and_refuses_a_later_version(fetch):
    ledger = fetch().ledger
    whole = ledger.read_text()
    ledger.write_text(whole + whole[:30])
    assert fetch(("one", A, 1, 1.4), ("two", None, 0, 1)).new == 0
    assert pd.read_json(ledger, lines=True)[["id", "state"]].values.tolist() == [["one", "done"], ["two", "no-address"]]
    ledger.write_text(whole.replace('"format_version": 2', '"format_version": 3'))
    with pytest.raises(InputError, match="later version"):
        fetch()
    ledger.write_text("oops\n" + whole)
    with pytest.raises(InputError, match="line 1: damaged"):
        fetch()


def test_a_ledger_that_holds_an_address_in_place_of_its_id_still_counts(site, fetch):
    address = f"https://music.youtube.com/watch?v={A}"
    ledger = fetch(("one", address, 1, 1.4)).ledger
    ledger.write_text(json.dumps(json.loads(ledger.read_text()) | {"video": address}) + "\n")
    assert fetch(("one", address, 1, 1.4)).counts == {"done": 1}
    assert site.asked() == {A: 1}


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_mid_clip_leaves_only_whole_clips_and_the_next_run_finishes(site, fetch, video, tmp_path, out, how):
    reached = Event()
    released = Event()
    content = video.read_bytes()

    def stall(request):
        send(request, content, cut_at=len(content) // 2)
        reached.set()
        released.wait(60)

    site.refusals[f"{B}-video.mp4"] = [stall]
    clips = ("one", A, 1, 2), ("two", B, 0, 9), ("three", C, 1, 2)
    code = (
        "import signal, video_site, adverb_mining.clips.site as site, adverb_mining.__main__ as main;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"site.YoutubeDL = video_site.client_for({site.url!r}); main.run()"
    )
    arguments = [
        "download",
        "clips",
        write_clips(tmp_path / "a.csv", clips),
        "--out",
        out,
        "--per-hour=0",
        "--workers=1",
    ]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT / "tests"), str(ROOT)])}
    with subprocess.Popen([sys.executable, "-c", code, *arguments], env=environment, start_new_session=True) as child:
        try:
            assert reached.wait(60)
            with pytest.raises(OutputError, match="another run"):
                fetch(*clips)
        finally:
            os.killpg(child.pid, how)
            child.wait(60)
            released.set()
    assert list(clips_in(out)) == ["one"]
    resumed = fetch(*clips)
    assert [(entry.state, entry.attempts) for entry in resumed.entries] == [("done", 1)] * 3
    assert site.asked() == {A: 1, B: 2, C: 1}
    assert not (out / ".clips-partial").exists()


def test_yt_dlp_s_own_extractors_fetch_from_a_plain_server(site, fetch, monkeypatch):
    monkeypatch.setattr("adverb_mining.clips.site.YoutubeDL", YoutubeDL)
    fetched = fetch(("one", f"{A}-video", 2, 2.2), url_template=f"{site.url}/files/{{id}}.mp4")
    assert frame_numbers(fetched.files["one"]) == list(range(50, 55))


def test_one_id_may_stand_only_for_nearly_the_same_span(fetch):
    [entry] = fetch(("one", A, 1.2, 2.2), ("one", A, 1.0, 2.0), limit=0).entries
    assert (entry.state, entry.start, entry.end) == ("waiting", 1.0, 2.2)
    with pytest.raises(InputError, match="its own clip_id"):
        fetch(("one", A, 1, 2), ("one", A, 5, 6))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"workers": 0}, "`workers`"),
        ({"per_hour": float("nan")}, "`per_hour`"),
        ({"retry": "done"}, "`retry`"),
        ({"resolution": -1}, "`resolution`"),
        ({"url_template": "file:///{id}"}, "`url_template`"),
        ({"cookies": "absent.txt"}, "no such file"),
        ({"cookies": __file__}, "Netscape"),
        ({"cookies_from_browser": "netscape"}, "netscape"),
    ],
)
def test_a_bad_option_is_refused_before_anything_is_written(fetch, out, options, message):
    with pytest.raises(InputError, match=message):
        fetch(**options)
    assert not out.exists()


def test_the_command_sums_up_by_reason(cli, site, fetch, tmp_path, out):
    site.refusals[B] = ["Private video \x1b[31m"]
    clips = write_clips(tmp_path / "a.csv", [("one", A, 1, 1.4), ("two", B, 0, 1), ("three", B, 1, 2)])
    shown = cli("download", "clips", clips, "--out", out, "--per-hour", 0)
    assert "gone 2 Private or removed" in " ".join(shown.split())
    assert f"1 of 3 clips are in {out}, 1 new." in shown and "\x1b" not in shown
    assert "is a file" in cli("download", "clips", clips, "--out", clips, code=1)


def test_the_command_names_flags_where_the_result_names_keywords(cli, site, fetch, tmp_path, out):
    site.refusals[A] = ["Sign in to confirm your age"]
    site.refusals[B] = [429]
    clips = ("one", A, 0, 1), ("two", "12345", 0, 1), ("three", B, 0, 1)
    assert "`url_template`" in fetch(*clips, limit=0).entries[1].detail
    options = ["--per-hour", 0, "--pause", 0, "--workers", 1]
    shown = cli("download", "clips", tmp_path / "a.csv", "--out", out, *options, code=1)
    for words in ("Give --cookies", "give --url-template", "a lower --per-hour"):
        assert words in shown
    assert "`" not in shown


def test_the_sample_s_invented_videos_are_never_asked_for(cli, site, sample_dataset, out):
    assert "invented" in cli("download", "clips", sample_dataset, "--out", out, "--limit", 1, code=1)
    assert not site.requests


def test_a_split_stands_for_the_clips_of_all_its_parts(site, sample_dataset, out):
    folder = sample_dataset / "splits" / "vatex-seen-20pct"
    parts = pd.concat(map(pd.read_parquet, folder.glob("*.parquet")))
    assert {entry.id for entry in download_clips(folder, out, limit=0).entries} == set(parts["clip_id"])

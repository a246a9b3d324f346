import errno
import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import psutil
import pyarrow as pa
import pytest

import adverb_mining
from adverb_mining import InputError
from adverb_mining.audit.answer_log import read_all_answers, read_answers
from adverb_mining.audit.answers import Answer
from adverb_mining.audit.media import ClipsFolder, YouTubeLinks

VIDEO = bytes(range(100))
CLIP_IDS = ["plain", "a/b c", "whole_1_2", "../secret", "linked"]


def ask(url, path, body=None, headers=None):
    """Send the path as it is, which requests would tidy first."""
    with closing(HTTPConnection("127.0.0.1", urlsplit(url).port)) as connection:
        headers = {"Content-Type": "application/json"} | (headers or {})
        connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, response.read(), response.headers


def answers_path(url):
    return f"/answers?audit={json.loads(ask(url, '/state')[1])['id']}"


def change(item, choice="right", previous=None, reviewer="ann"):
    return {
        "reviewer": reviewer,
        "item": item,
        "answer": {"choice": choice},
        "previous": previous and {"choice": previous},
    }


def links(row):
    return YouTubeLinks(pa.Table.from_pylist([row]))


@pytest.fixture
def audit(draw):
    return draw({"slowly": 5}, {"clip_id": CLIP_IDS, "youtube_id": [None, None, "whole", "../secret", None]})


@pytest.fixture
def items(audit):
    return dict(zip(audit.rows["clip_id"].to_pylist(), audit.items, strict=True))


@pytest.fixture
def url(audit, tmp_path):
    clips = tmp_path / "clips"
    clips.mkdir()
    for name in ("plain.mp4", "a%2Fb%20c.mp4", "whole.webm"):
        (clips / name).write_bytes(VIDEO)
    (tmp_path / "secret.mp4").write_bytes(b"private")
    (clips / "linked.mp4").symlink_to(tmp_path / "secret.mp4")
    with adverb_mining.audit_review(audit.folder, clips=clips) as review:
        assert (review.local_videos, review.youtube_videos) == (3, 0)
        yield review.url


def test_clips_and_whole_videos_are_found(url, items):
    kinds = {clip: json.loads(ask(url, f"/rows/{item}")[1])["local"] for clip, item in items.items()}
    assert kinds == dict(zip(CLIP_IDS, ["clip", "clip", "video", None, None], strict=True))
    assert ask(url, f"/videos/{items['a/b c']}")[:2] == (200, VIDEO)


def test_no_file_outside_the_clips_folder_is_served(url, items, tmp_path):
    for name in (items["../secret"], items["linked"], "../secret.mp4", "..%2Fsecret.mp4", tmp_path / "secret.mp4"):
        assert ask(url, f"/videos/{name}")[0] == 404
    for path in ("/../server.py", "/manifest.json", "/answers/ann.jsonl"):
        assert ask(url, path)[0] == 404


def test_ranges(url, items):
    for wanted, expected in {
        "bytes=10-19": (206, VIDEO[10:20], "bytes 10-19/100"),
        "bytes=90-": (206, VIDEO[90:], "bytes 90-99/100"),
        "bytes=-5": (206, VIDEO[95:], "bytes 95-99/100"),
        "bytes=0-999": (206, VIDEO, "bytes 0-99/100"),
        "bytes=100-": (416, b"", "bytes */100"),
        "bytes=0-1,5-6": (200, VIDEO, None),
        "bytes=-": (200, VIDEO, None),
    }.items():
        status, body, headers = ask(url, f"/videos/{items['plain']}", headers={"Range": wanted})
        assert (status, body, headers["Content-Range"]) == expected


def test_every_response_has_the_security_headers(url, items):
    video = f"/videos/{items['plain']}"
    responses = [
        ask(url, "/"),
        ask(url, "/state"),
        ask(url, "/nothing"),
        ask(url, video, headers={"Range": "bytes=0-9"}),
        ask(url, video, headers={"Range": "bytes=100-"}),
        ask(url, "/", headers={"Origin": "null"}),
    ]
    assert [status for status, _, _ in responses] == [200, 200, 404, 206, 416, 403]
    for _, _, headers in responses:
        assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
        assert headers["Content-Security-Policy"].endswith("; frame-src https://www.youtube-nocookie.com")
        assert headers.get_all("Cache-Control") == ["no-store"]
        assert headers["X-Content-Type-Options"] == "nosniff"


def test_a_body_of_unknown_length_is_refused(url, audit):
    body = json.dumps(change(audit.items[0])).encode()
    with closing(HTTPConnection("127.0.0.1", urlsplit(url).port)) as connection:
        connection.request("POST", answers_path(url), iter([body]), {"Content-Type": "application/json"})
        assert connection.getresponse().status == 400
    assert read_all_answers(audit.folder) == {}


def test_requests_and_a_busy_port_print_nothing(url, audit, capfd, caplog):
    caplog.set_level("INFO", logger="werkzeug")
    assert ask(url, "/")[0] == 200
    assert ask(url, "/nothing")[0] == 404
    with pytest.raises(InputError, match="Give another `port`"):
        adverb_mining.audit_review(audit.folder, port=urlsplit(url).port)
    assert capfd.readouterr() == ("", "")
    assert caplog.records == []


def test_a_closed_review_frees_its_port_at_once(audit):
    with adverb_mining.audit_review(audit.folder) as first:
        assert ask(first.url, "/")[0] == 200
    with adverb_mining.audit_review(audit.folder, port=urlsplit(first.url).port) as second:
        assert second.url == first.url
        assert ask(second.url, "/")[0] == 200


def test_each_reviewer_gets_the_same_port_again_and_a_busy_one_is_passed_over(audit):
    def urls(*reviewers):
        with ExitStack() as stack:
            return [
                stack.enter_context(adverb_mining.audit_review(audit.folder, reviewer=name)).url for name in reviewers
            ]

    ann, bo, ann_again = urls("ann", "bo", "ann")
    assert ann_again != ann
    assert urls("Bo", "ann", "ann") == [bo, ann, ann_again]


def test_a_tab_of_another_audit_or_of_none_is_refused(url, audit, items):
    for path in ("/answers", "/answers?audit=0123"):
        assert ask(url, path, change(audit.items[0]))[0] == 410
    for path in ("/state", f"/rows/{items['plain']}", f"/videos/{items['plain']}"):
        assert ask(url, f"{path}?audit=0123")[0] == 410
    assert read_all_answers(audit.folder) == {}


def test_other_origins_are_refused(url, audit):
    message = change(audit.items[0])
    for headers in (
        {"Origin": "https://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1"},
        {"Host": "localhost.other.example"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ):
        assert ask(url, "/state", headers=headers)[0] == ask(url, answers_path(url), message, headers)[0] == 403
    assert ask(url, answers_path(url), message, {"Content-Type": "text/plain"})[0] == 400
    assert read_all_answers(audit.folder) == {}


def test_faulty_answers_are_refused(url, audit):
    sound = change(audit.items[0])
    faults = [{"reviewer": "../ann"}, {"reviewer": 1}, {"item": "row-0"}, {"item": []}]
    for answer in ("right", {}, {"choice": "meh"}, {"choice": "right", "note": 1}, {"choice": "right", "adverb": "up"}):
        faults.append({"answer": answer})
    for message in (*(sound | fault for fault in faults), ["right"], sound | {"padding": "x" * 70_000}):
        assert ask(url, answers_path(url), message)[0] == 400
    assert read_all_answers(audit.folder) == {}


def test_no_one_overwrites_an_answer_unseen(url, audit):
    item = audit.items[0]

    def send(reviewer, answer, previous=None):
        return ask(url, answers_path(url), change(item, answer, previous, reviewer))[0]

    assert [send("ann", "right"), send("bo", "unsure"), send("ann", "unsure"), send("ann", "right")] == [
        200,
        200,
        409,
        200,
    ]
    assert read_all_answers(audit.folder) == {"ann": {item: Answer("right")}, "bo": {item: Answer("unsure")}}
    assert b"unsure" not in ask(url, "/state?reviewer=ann")[1] + ask(url, "/state")[1]


def test_a_full_disk_is_reported(url, audit, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    response = ask(url, answers_path(url), change(audit.items[0]))
    assert response[:2] == (500, b"No space left on device.")
    assert read_all_answers(audit.folder) == {}


def test_a_busy_port_and_a_missing_folder(cli, url, audit):
    assert "Give another --port" in cli("audit", "review", audit.folder, "--port", urlsplit(url).port, code=1)
    assert "no such folder" in cli("audit", "review", audit.folder, "--clips", audit.folder / "none", code=1)


def test_the_command_listens_on_loopback_and_a_kill_loses_nothing(audit):
    command = [sys.executable, "-m", "adverb_mining", "audit", "review", audit.folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            url = next(line.split()[-1] for line in process.stdout if "http://" in line)
            connections = psutil.Process(process.pid).net_connections()
            assert {connection.laddr.ip for connection in connections} == {"127.0.0.1"}
            assert ask(url, answers_path(url), change(audit.items[0]))[0] == 200
        finally:
            process.kill()
    assert read_answers(audit.folder, "ann") == {audit.items[0]: Answer("right")}


@pytest.mark.parametrize(
    ("start", "end", "times"),
    [(7.5, 9.1, "start=7&end=10&"), (9, 7, "start=7&end=9&"), (7, 7, "start=7&a"), (None, float("inf"), "start=0&a")],
)
def test_the_embed_covers_the_span(start, end, times):
    row = {"youtube_id": "-Qw4w9WgXcQ", "start_time": start, "end_time": end}
    assert f"/embed/-Qw4w9WgXcQ?{times}" in links(row).embed_url(row)


@pytest.mark.parametrize("video", ["a?list=bcde", "kitchen_001", None])
def test_an_id_of_ones_own_gets_no_link(video):
    row = {"youtube_id": video, "start_time": 7.0, "end_time": 9.0}
    assert links(row).embed_url(row) is links(row).watch_url(row) is None


@pytest.mark.parametrize("video", ["v_dQw4w9WgXcQ", "https://youtu.be/dQw4w9WgXcQ"])
def test_a_video_may_be_named_as_for_a_download(video, tmp_path):
    row = {"clip_id": "one", "youtube_id": video, "start_time": 7.0, "end_time": 9.0}
    assert links(row).watch_url(row) == "https://www.youtube.com/watch?v=dQw4w9WgXcQ&t=7s"
    assert "/embed/dQw4w9WgXcQ?" in links(row).embed_url(row)
    (tmp_path / "v_dQw4w9WgXcQ.mp4").write_bytes(b"video")
    assert ClipsFolder(tmp_path, [row]).find(row).kind == "video"

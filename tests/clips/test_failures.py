"""What a message means, and which videos are never asked for."""

import base64
import errno
import os
import random
from pathlib import Path

import pytest

from adverb_mining import OutputError, download_subtitles
from adverb_mining.clips.addresses import own_names
from adverb_mining.clips.failures import failure_from, stop_if_disk_full

MESSAGES = {
    "rate-limited": [
        "Video unavailable. YouTube is requiring a captcha challenge before playback",
        "Video unavailable. This content isn\u2019t available.",
        "All player responses are invalid. Your IP is likely being blocked by Youtube",
    ],
    "gone": [
        "This video is no longer available because the uploader has closed their YouTube account.",
        "The uploader has closed their YouTube account",
        "This video is no longer available due to a privacy claim by a third party.",
        "This video contains content from X, who has blocked it on copyright grounds",
        "This video does not exist.",
    ],
    "region": [
        "This content isn't available in your country.",
        "This video is not available in your country due to a copyright claim by X.",
        "This content is not available on this country domain due to a legal complaint from the government.",
    ],
    "needs-cookies": ["This video is only available to Music Premium members", "Please sign in. Use --cookies"],
    "no-address": ["This live event will begin in 3 hours.", "Premieres in 2 days"],
    "unreachable": ["HTTP Error 407: Proxy Authentication Required", "Got error: Read timed out."],
    "failed": ["Video unavailable. This video is not available", "Failed to extract any player response"],
}


@pytest.mark.parametrize("state", MESSAGES)
def test_youtube_s_messages(state):
    assert {failure_from(f"ERROR: [youtube] x: {message}").state for message in MESSAGES[state]} == {state}


def test_a_proxy_s_password_stays_out_of_the_ledger():
    assert failure_from("Bad proxy http://me:se@cret@proxy:3128").detail == "Bad proxy http://proxy:3128"


def test_an_unknown_error_on_windows_is_not_a_full_disk(monkeypatch):
    monkeypatch.setattr(os, "strerror", lambda code: {errno.ENOSPC: "No space left"}.get(code, "Unknown error"))
    stop_if_disk_full("Unknown error occurred", Path("out/clip"))
    with pytest.raises(OutputError, match="No space left"):
        stop_if_disk_full("av_write_frame: No space left on device", Path("out/clip"))


def test_a_user_s_own_names_are_not_sent_to_youtube(site, tmp_path):
    names = ["take_000001", "take_000004", "GOPR0012_03", "GOPR0012_04", "MyKitchen01"]
    address = "https://youtu.be/kitchen_001"
    entries = download_subtitles([*names, "dQw4w9WgXcQ"], tmp_path, per_hour=0).entries
    assert [entry.state for entry in entries[:-1]] == ["no-address"] * len(names)
    assert site.asked() == {"dQw4w9WgXcQ": 1}
    assert own_names(["take_000004"]) == {"take_000004"}
    assert own_names([address]) == set()


def test_real_ids_are_not_taken_for_names_even_among_names():
    rng = random.Random(0)
    ids = [base64.urlsafe_b64encode(rng.randbytes(8)).decode()[:11] for _ in range(20_000)]
    assert own_names([*ids, "take_000001"]) == {"take_000001"}

import base64
import random
import string

import pytest

from adverb_mining.corpora.youtube import ids_on_youtube

REAL = "dQw4w9WgXcQ"
NAMES = [
    *("kitchen_001", "kitchen_004", "KITCHEN_004", "vid00000004", "20240101_04", "a3f9c2e1b04", "P01_cam2_04"),
    *("Subject1_T4", "MyKitchen04", "clip_0001_A", "DJI_clip_04", "MakingPasta", "BobsKitchen", "Video-00010"),
    *("S1_Walk_c04", "Mouse3Day10", "kitchenWork", "sample_m004", "v_kitchen_004"),
]


def drawn_ids(count):
    rng = random.Random(0)
    return [base64.urlsafe_b64encode(rng.randbytes(8)).decode()[:11] for _ in range(count)]


@pytest.mark.parametrize("name", [*NAMES, "take1", "https://vimeo.com/dQw4w9WgXcQ", "", None])
def test_a_name_of_the_users_is_not_on_youtube(name):
    assert ids_on_youtube([name]) == {}
    assert ids_on_youtube([name, REAL]) == {REAL: REAL}


@pytest.mark.parametrize("video", [REAL, f"v_{REAL}", f"youtu.be/{REAL}?t=3", f"https://youtube.com/shorts/{REAL}"])
def test_an_id_or_an_address_is_on_youtube_among_any_names(video):
    assert ids_on_youtube([video, *NAMES]) == {video: REAL}


def test_an_address_needs_no_random_id():
    assert ids_on_youtube(["https://youtu.be/kitchen_001"]) == {"https://youtu.be/kitchen_001": "kitchen_001"}


def test_ids_that_read_like_names_by_chance_are_known_by_their_company():
    ids = drawn_ids(2000)
    alone = [video for video in ids if ids_on_youtube([video])]
    assert 0.98 * len(ids) < len(alone) < len(ids)
    assert set(ids_on_youtube(ids)) == set(ids)
    assert set(ids_on_youtube([*ids, *NAMES])) == set(alone)


def test_another_sites_random_ids_are_not_on_youtube():
    rng = random.Random(0)
    ids = ["".join(rng.choices(string.ascii_letters + string.digits, k=11)) for _ in range(100)]
    assert ids_on_youtube(ids) == {}

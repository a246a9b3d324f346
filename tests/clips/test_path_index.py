"""Which file a row's path means."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adverb_mining.clips.clip_names import list_videos
from adverb_mining.clips.folder_listing import listed_at
from adverb_mining.clips.path_index import PathIndex, Refusal

BOTH = ["take1.mp4", "day2/take1.mp4"]
YOUTUBE = "dQw4w9WgXcQ"
ROOTS = ["", "./", "absent/", "/absent/", "/mnt/old/"]
STEMS = st.sampled_from(["a", "A", "b", "v_a", "b [a]"])
PLACES = st.tuples(st.sampled_from(["", "x/", "X/", "y/", "x/y/"]), STEMS, st.sampled_from([".mp4", ".mov"])).map(
    "".join
)


@pytest.fixture
def find(tmp_path):
    """For each name: its file's place, "tie", "refused" or None."""
    folder = tmp_path / "videos"

    def run(places, *names):
        for place in places:
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            (folder / place).write_text(place)
        names = [name.replace("HERE", str(folder)) for name in names]
        found = PathIndex(folder, list_videos(folder).files).find(names)
        return [outcome(found.get(name)) for name in names]

    return run


def outcome(found):
    if isinstance(found, Refusal):
        return "tie" if found.is_tie else "refused"
    return found and found.place


def test_a_path_decides_however_it_is_spelled(find):
    spellings = [
        *("day2/take1.mp4", "day2/take1", "./day2//take1.MP4", "day2\\take1.mp4", "DAY2/Take1.mp4", "day2/take1.avi"),
        *("videos/day2/take1.mp4", "../videos/day2/take1", "day3/../day2/take1.mp4", "day2/take1.mp4#t=3"),
        *("HERE/day2/take1.mp4", "file://HERE/day2/take1.mp4", "/mnt/old/day2/take1.mp4", "D:\\x y\\day2\\take1.mp4"),
        *("\\\\nas\\share\\day2\\take1.mp4", "~/day2/take1.mp4", "https://example.org/day2/take%31.mp4?sig=a/b"),
    ]
    for spelling in spellings:
        assert find(BOTH, spelling) == ["day2/take1.mp4"]
    top = ["take1.mp4", "videos/take1.mp4", "HERE/take1.mp4", "/mnt/videos/../../HERE/take1.mp4"]
    assert find(BOTH, *top) == ["take1.mp4"] * len(top)


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        (["cafe\u0301/E\u0301.mp4", "b/E\u0301.mp4"], {"caf\u00e9/\u00e9.mp4": "cafe\u0301/E\u0301.mp4"}),
        (["a.mp4", "a.mov"], {"a": "tie", "a.avi": "tie", "a.mov": "a.mov", "a.MP4": "a.mp4"}),
        (["a.mp4", "a.gif"], {"a": "a.mp4", "a.gif": "a.gif"}),
        (["a.mp4", "A.mp4"], {"a": "a.mp4", "A.mp4": "A.mp4"}),
        (["x/a.mp4", "y/a.mp4"], {"a.mp4": "tie", "x/a": "x/a.mp4", "z/a.mp4": "refused", "b": None}),
        (["2024/x/a.mp4", "2024/y/a.mp4"], {"x/a.mp4": "2024/x/a.mp4", "2023/y/a.mp4": "refused"}),
        (["x/a.mp4"], {"a": "x/a.mp4"}),
        (["x/a.mp4"], {"https://example.org/media/a.mp4": "x/a.mp4"}),
        (["a%20b.mp4", "c.d.mp4"], {"a b": "a%20b.mp4", "c.d": "c.d.mp4", "c": None}),
        (["a%20b.mp4"], {"a%20b.mp4": "a%20b.mp4"}),
        (["a.mp4.mp4"], {"a.mp4": "a.mp4.mp4"}),
        (BOTH, {"take1": "tie"}),
        (BOTH, {"take1": "take1.mp4", "day2/take1": "day2/take1.mp4"}),
        # A folder that we lack
        (BOTH, {"day3/take1.mp4": "refused", "HERE/day3/take1.mp4": "refused", "/mnt/day3/take1.mp4": "refused"}),
        (BOTH, {"/m/take1.mp4": "take1.mp4", "/m/day2/take1.mp4": "day2/take1.mp4"}),
        (["a.mp4", "x/b.mp4"], {"x/a.mp4": "refused"}),
        (["a.mp4", "x/b.mp4"], {"x/b.mp4": "x/b.mp4", "y/a.mp4": "refused"}),
        (["a.mp4", "x/b.mp4"], {"/m/x/b.mp4": "x/b.mp4", "/m/y/a.mp4": "refused"}),
        (["a.mp4", "b.mp4"], {"/m/b.mp4": "b.mp4", "/m/x/a.mp4": "refused"}),
        (["a.mp4", "b.mp4"], {"b.mp4": "b.mp4", "x/a.mp4": "refused"}),
        (["a.mp4"], {"HERE/x/a.mp4": "refused"}),
        # One file, and two videos
        (["a.mp4"], {"a.mp4": "a.mp4", "x/a.mp4": "refused"}),
        (["x/a.mp4"], {"a.mp4": "refused", "x/a.mp4": "x/a.mp4"}),
        (["a.mp4"], {"x/a.mp4": "refused", "y/a.mp4": "refused"}),
        (["a.mp4"], {"D:/a.mp4": "refused", "E:/a.mp4": "refused"}),
        (["x/a.mp4"], {"/m/s1/x/a.mp4": "refused", "/m/s2/x/a.mp4": "refused"}),
        (["case.mp4"], {"case": "case.mp4", "Case": "refused"}),
        (["case.mp4"], {"case.mp4": "case.mp4", "Case.mp4": "refused"}),
        (["a.mp4"], {"a.mp4": "a.mp4", "a.mov": "refused", "a": "a.mp4"}),
        (["a.mp4"], {"a": "a.mp4", "v_a": "refused", "../a.mp4": "refused"}),
        (["Take [1].mp4"], {"Take [1].mp4": "Take [1].mp4", "1": "refused"}),
        (["DCIM/a.mp4"], {"D:/DCIM/a.mp4": "refused", "E:/DCIM/a.mp4": "refused"}),
        # YouTube's ids
        ([f"x/{YOUTUBE}.mp4"], {f"y/{YOUTUBE}.mp4": f"x/{YOUTUBE}.mp4", f"v_{YOUTUBE}": f"x/{YOUTUBE}.mp4"}),
        ([f"{YOUTUBE}.mp4"], {"dqw4w9WgXcQ": None}),
        ([f"A [{YOUTUBE}].mp4", f"B [{YOUTUBE}].mp4"], {YOUTUBE: "tie"}),
    ],
)
def test_the_rows_of_a_table_get_these_files(find, places, expected):
    assert find(places, *expected) == list(expected.values())


def test_a_root_that_is_only_guessed_is_named(find, caplog):
    assert find(["a.mp4", "b.mp4"], "D:\\Old\\a.mp4", "D:\\Old\\b.mp4") == ["a.mp4", "b.mp4"]
    [message] = caplog.messages
    assert message.endswith("rows have in D:/Old/")


@settings(derandomize=True, deadline=None, database=None)
@given(st.sets(PLACES, min_size=1, max_size=3), st.lists(PLACES | STEMS, min_size=1, max_size=3, unique=True))
def test_the_quick_way_agrees_with_the_index(places, names):
    index = PathIndex(Path("/absent"), [listed_at(Path("/absent"), place) for place in sorted(places)])
    assert index.find(names) == index._find_by_paths(names)


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(st.sets(PLACES, min_size=1, max_size=4), st.sets(PLACES, max_size=4), st.sampled_from(ROOTS))
def test_no_row_gets_another_rows_video_in_any_order(present, absent, root):
    index = PathIndex(Path("/absent"), [listed_at(Path("/absent"), place) for place in sorted(present)])
    names = [root + place for place in sorted(present | absent)]
    found = index.find(names)
    assert index.find(reversed(names)) == found
    for place in present | absent:
        result = outcome(found.get(root + place))
        if place not in present:
            assert result in (None, "refused", "tie")
        elif root.startswith("/mnt"):
            assert result in (place, "refused")
        else:
            assert result == place

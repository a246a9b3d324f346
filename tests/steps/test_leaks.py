"""Ordinary files that could put one video, or one answer, on both sides of a split."""

import pandas as pd
import pyarrow as pa
import pytest
from inputs import made_up, saved, write_table

import adverb_mining
from adverb_mining import InputError, OutputError
from adverb_mining.corpora.video_ids import video_keys

ID = "dQw4w9WgXcQ"
SPELLINGS = {
    "plain": lambda video, row: video,
    "at a moment": lambda video, row: f"https://youtu.be/{video}?t={row}",
    "in two ways": lambda video, row: f"https://www.youtube.com/watch?v={video}" if row % 2 else video,
    "elsewhere": lambda video, row: f"https://films.example/{video}.mp4#t={row}",
    "signed": lambda video, row: f"https://films.example/{video}.mp4?Signature={row}",
    "in a bucket": lambda video, row: f"s3://films/{video}",
    "mostly bare": lambda video, row: video if row % 3 else f"https://youtu.be/{video}",
}
WRITERS = {
    ".csv": lambda frame, path: frame.to_csv(path, index=False),
    ".jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    ".parquet": lambda frame, path: frame.to_parquet(path, index=False),
    ".xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


@pytest.fixture
def rows():
    """400 annotations of 80 videos, each row a clip of its own."""
    frame = pd.DataFrame({"clip_id": [f"clip{row}" for row in range(400)]})
    frame["truth"] = [f"Vid{row // 5:06}_Q" for row in range(400)]
    frame["action"] = ["cut", "run", "walk", "turn"] * 100
    frame["adverb"] = (["slowly"] * 4 + ["quickly"] * 4) * 50
    frame["caption"] = "He can " + frame.action + " " + frame.adverb
    return frame


def part(folder, name, split="t-seen"):
    return pd.read_parquet(folder / "splits" / split / f"{name}.parquet")


def leaked(folder, rows):
    video_of = rows.set_index("clip_id").truth
    return video_of[part(folder, "test").clip_id].isin(video_of[part(folder, "train").clip_id]).sum()


@pytest.mark.parametrize(
    "name", ["video", "vid", "video_name", "video_uid", "yt_id", "url", "Movie", "source_video", "videoPath", "film_id"]
)
def test_split_finds_the_video_by_any_name(tmp_path, rows, name):
    rows.rename(columns={"truth": name}).to_csv(tmp_path / "t.csv")
    adverb_mining.split(tmp_path / "t.csv", tmp_path / "out")
    assert leaked(tmp_path / "out", rows) == 0


@pytest.mark.parametrize("command", [adverb_mining.build, adverb_mining.split])
@pytest.mark.parametrize("spelling", list(SPELLINGS)[1:])
def test_addresses_are_the_video_under_any_name(tmp_path, rows, command, spelling):
    videos = [SPELLINGS[spelling](video, row) for row, video in enumerate(rows.truth)]
    name = "url" if spelling == "in two ways" else "origin"
    rows.drop(columns="truth").assign(**{name: videos}).to_csv(tmp_path / "t.csv")
    command(tmp_path / "t.csv", tmp_path / "out")
    assert leaked(tmp_path / "out", rows) == 0


def test_a_youtube_address_wins_over_a_video_id_that_names_the_clip(tmp_path, rows):
    table = rows.rename(columns={"clip_id": "video_id"}).assign(url="https://youtu.be/" + rows.truth)
    table.drop(columns="truth").to_csv(tmp_path / "t.csv")
    adverb_mining.build(tmp_path / "t.csv", tmp_path / "out")
    assert leaked(tmp_path / "out", rows) == 0


@pytest.mark.parametrize("address", ["https://youtu.be/", "https://films.example/"])
def test_gaps_in_the_videos_column_hide_no_leak(tmp_path, rows, address):
    table = rows.assign(youtube_id=rows.truth.where(rows.index < 100), url=address + rows.truth)
    table.drop(columns="truth").to_csv(tmp_path / "t.csv")
    adverb_mining.split(tmp_path / "t.csv", tmp_path / "out")
    assert leaked(tmp_path / "out", rows) == 0


@pytest.mark.parametrize("suffix", WRITERS)
@pytest.mark.parametrize("copies", [2, 55], ids=["for a while", "for more than a batch"])
def test_a_column_that_begins_empty_is_still_the_video(tmp_path, rows, suffix, copies):
    rows["caption"] += ", and then goes on for so long that the first block of a text file ends before the videos begin"
    loose = pd.concat([rows] * copies, ignore_index=True).drop(columns="truth")
    loose["clip_id"] = [f"loose{row}" for row in loose.index]
    table = pd.concat([loose, rows.assign(origin="https://youtu.be/" + rows.truth).drop(columns="truth")])
    WRITERS[suffix](table, tmp_path / f"t{suffix}")
    adverb_mining.split(tmp_path / f"t{suffix}", tmp_path / "out")
    assert leaked(tmp_path / "out", pd.concat([loose.assign(truth=loose.clip_id), rows])) == 0


def test_one_destroyed_id_does_not_hide_a_column_of_videos(tmp_path, rows):
    table = rows.assign(origin=rows.truth.where(rows.index > 0, "#NAME?"))
    table.drop(columns="truth").to_csv(tmp_path / "t.csv")
    with pytest.raises(InputError, match="row 2: a spreadsheet has replaced"):
        adverb_mining.split(tmp_path / "t.csv", tmp_path / "out")


def test_two_columns_that_disagree_on_the_videos_stop_the_run(tmp_path, rows, cli):
    rows.rename(columns={"truth": "movie"}).assign(video=rows.clip_id).to_csv(tmp_path / "t.csv")
    assert "--video-column" in cli("split", tmp_path / "t.csv", "--out", tmp_path / "out", code=1)
    assert "video from 'movie'" in cli(
        "split", tmp_path / "t.csv", "--out", tmp_path / "out", "--video-column", "movie"
    )
    assert leaked(tmp_path / "out", rows) == 0


@pytest.mark.parametrize(
    "spellings",
    [
        [ID, f"v_{ID}", f"youtu.be/{ID}?t=30", f"https://m.youtube.com/watch?app=desktop&v={ID}&t=3s", f"{ID}.mp4"],
        [ID, f"{ID}_000010_000020", f"v_{ID}_7_18", f"{ID}_210.0_360.0", f"C:\\train\\{ID}.webm", f"A [{ID}].mkv"],
        ["https://vimeo.com/1", "vimeo.com/1", "http://www.vimeo.com/1/#t=30", "https://vimeo.com/1?t=9&utm_source=x"],
        ["day1/take1.mp4", "day1\\take1.MOV", "./day1/take1"],
        ["caf\u00e9", "cafe\u0301.mp4"],
        ["007", "7", "7.0", "7.mp4"],
    ],
)
def test_one_video_has_one_key(spellings):
    assert len(set(video_keys(pa.array(spellings)).to_pylist())) == 1


def test_different_videos_keep_different_keys():
    videos = [ID, ID.lower(), "day1/take1.mp4", "day2/take1.mp4", "a/kitchen_004.mp4", "b/kitchen_004.mp4", "1.5"]
    videos += ["participant_01_02", "participant_01_03", "https://x.example/w?v=1", "https://x.example/w?v=2", "1.50"]
    assert len(set(video_keys(pa.array(videos)).to_pylist())) == len(videos)


@pytest.mark.parametrize("name", ["subset", "Division", "partition"])
def test_split_keeps_the_users_own_test_division(tmp_path, rows, name):
    table = rows.rename(columns={"truth": "video"}).assign(**{name: ["training"] * 300 + ["test"] * 100})
    table.to_csv(tmp_path / "t.csv")
    adverb_mining.split(tmp_path / "t.csv", tmp_path / "out")
    assert set(part(tmp_path / "out", "test").clip_id) == set(rows.clip_id[300:])


def own_split(folder, rows, **others):
    folder.mkdir()
    tables = {"train.csv": rows[:200], "val.csv": rows[200:300], "test.csv": rows[300:]} | others
    for name, table in tables.items():
        if name.endswith("jsonl"):
            table.to_json(folder / name, orient="records", lines=True)
        else:
            (table.to_excel if name.endswith("xlsx") else table.to_csv)(folder / name)
    return folder


def broken(folder, **options):
    return [verdict.promise for verdict in adverb_mining.check(folder, **options).splits[0].broken]


def test_check_never_vouches_for_videos_that_it_was_not_given(tmp_path, rows, cli):
    rows["truth"] += " or so"  # YouTube's ids would be recognised
    folder = own_split(tmp_path / "mine", rows.sample(frac=1, random_state=0))
    shown = cli("check", folder)
    assert "kept    no clip of test is in train" in shown
    assert "no video of" not in shown
    assert "Not checked: whether the parts share videos" in shown
    assert "BROKEN  no video of test is in train" in cli("check", folder, "--video-column", "truth", code=1)


@pytest.mark.parametrize("name", ["unlabelled.jsonl", "Unlabeled.xlsx", "unlabelled-00001.csv.gz", "train_extra.csv"])
def test_check_reads_every_file_of_a_part(tmp_path, rows, name):
    more = rows[300:] if name.startswith("train") else rows[300:].drop(columns=["adverb", "caption"])
    other = "train" if name.startswith("train") else "unlabelled"
    assert broken(own_split(tmp_path / "mine", rows, **{name: more})) == [f"no video of test is in {other}"]


@pytest.mark.parametrize("name", ["unlabelled/0.csv", "unlabelled.txt"])
def test_check_reads_a_part_that_is_a_folder_or_plain_text(tmp_path, rows, name):
    folder = own_split(tmp_path / "split", rows.rename(columns={"truth": "video"}))
    saved(folder, name, (folder / "test.csv").read_bytes())
    assert "no video of test is in unlabelled" in broken(folder)


def test_check_names_a_table_that_it_does_not_read(tmp_path, rows, cli):
    assert "pool.csv: not read" in cli("check", own_split(tmp_path / "mine", rows, **{"pool.csv": rows}))


def test_a_label_is_the_same_in_any_case(tmp_path, rows):
    shouted = rows[300:].assign(action=rows.action.str.title(), adverb=rows.adverb.str.upper())
    folder = own_split(tmp_path / "mine", rows, **{"test.csv": shouted})
    assert broken(folder, task="seen-compositions") == []
    assert "no test pair is in train" in broken(folder, task="unseen-compositions")
    pd.concat([rows[:300], shouted]).to_csv(tmp_path / "t.csv")
    summary = adverb_mining.split(tmp_path / "t.csv", tmp_path / "out").corpora["t"]["summary"]
    assert (summary["actions"], summary["adverbs"]) == (4, 2)


def test_check_finds_pseudo_labels_in_test(tmp_path, rows):
    folder = own_split(tmp_path / "mine", rows, **{"test.csv": rows[300:].assign(caption_count=0)})
    assert broken(folder) == ["no label of test is a model's prediction"]


def test_a_namesake_from_another_folder_replaces_nothing_unasked(tmp_path, cli):
    (tmp_path / "a").mkdir()
    (tmp_path / "b").mkdir()
    first = write_table(tmp_path / "a/captions.csv", made_up(60))
    second = write_table(tmp_path / "b/captions.csv", made_up(80, seed=1))
    adverb_mining.build(first, tmp_path / "out")
    with pytest.raises(OutputError, match="from another source"):
        adverb_mining.build(second, tmp_path / "out")
    write_table(first, made_up(70, seed=2))
    assert adverb_mining.build(first, tmp_path / "out").corpora["captions"]["summary"]["rows"] == 70
    cli("build", second, "--out", tmp_path / "out", "--replace")
    assert len(pd.read_parquet(tmp_path / "out/annotations/captions.parquet")) == 80


def test_a_table_that_was_only_split_is_not_replaced_by_a_namesake_either(tmp_path, rows):
    rows.to_csv(tmp_path / "t.csv")
    adverb_mining.split(tmp_path / "t.csv", tmp_path / "out")
    with pytest.raises(OutputError, match="from another source"):
        adverb_mining.build(write_table(tmp_path / "t.csv", made_up(60)), tmp_path / "out")


@pytest.mark.parametrize(
    ("caption", "advice"), [("A man runs quickly", r"quickly 1.*`min_rows`"), ("A lake", "clusters suggest")]
)
def test_a_build_with_no_rows_fails_and_says_what_to_try(tmp_path, caption, advice):
    with pytest.raises(InputError, match=advice):
        adverb_mining.build(saved(tmp_path, "t.csv", f"clip_id,caption\na,{caption}\n"), tmp_path / "out")
    assert not (tmp_path / "out/manifest.json").exists()

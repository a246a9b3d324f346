"""Layouts that people have. The files under layouts/ are model-written."""

import json
import shutil
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from inputs import read, saved

import adverb_mining
from adverb_mining import InputError
from adverb_mining.corpora.video_ids import video_keys

LAYOUTS = Path(__file__).with_name("layouts")
STIR = "A cook slowly stirs the soup."
WALK = "A man walks quickly."
TWO_CLIPS = [("v1", 0.5, 4.0, STIR), ("v1", 40.0, 44.0, WALK)]
SEGMENTS = [{"start": 0.5, "end": 4, "text": STIR}, {"start": 40, "end": 44, "text": WALK}]
NUMBERED = [{"id": number} | segment for number, segment in enumerate(SEGMENTS)]


def clips(source, **options):
    rows = read(source, **options)[1]
    return [(row["youtube_id"], row["start_time"], row["end_time"], row["caption"]) for row in rows]


def column(source, name, **options):
    return [row[name] for row in read(source, **options)[1]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("nested-captions/chat.json", [("a/ab12.mp4", None, None, STIR)]),
        ("nested-captions/keyframes.jsonl", [("ab12", 5, 15, STIR), ("ab12", 5, 15, WALK)]),
        ("nested-captions/narration.json", [("0a0a0a0a-1111", 0, 13.2, "#C C stirs the soup slowly")]),
        (
            "nested-captions/parallel-lists.json",
            [
                ("soupvideo01", 0.5, 4, "now stir the soup slowly"),
                ("soupvideo01", 40.1, 44, "then chop the onion finely"),
                ("cakevideo02", 2.5, 6, "press the dough firmly"),
            ],
        ),
        (
            "howto100m-csv",
            [
                ("cakevideo02", 2.5, 6, "press the dough firmly"),
                ("soupvideo01", 0.5, 4, "now stir the soup slowly"),
                ("soupvideo01", 40.1, 44, "then chop the onion finely"),
            ],
        ),
        (
            "panda70m-lists/panda.csv",
            [
                ("soupvideo01", 3.2, 9.5, "A cook slowly stirs a pot of soup."),
                ("soupvideo01", 70, 76.25, "A man is walking quickly down a street."),
                ("soupvideo01", 180, 185, "A woman's hands gently fold a towel."),
                ("cakevideo02", 1, 5, "A baker presses the dough firmly."),
            ],
        ),
    ],
)
def test_the_layouts_of_other_corpora_need_no_option(name, expected):
    assert clips(LAYOUTS / name) == expected


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.json", {"v1": SEGMENTS}),
        ("t.json", {"v1": {"duration": 50, "annotations": NUMBERED}}),
        ("t.json", {"version": 1, "database": {"v1": {"annotations": SEGMENTS}}}),
        ("t.json", {"info": {"description": "A set of videos"}, "videos": [{"id": "v1", "events": NUMBERED}]}),
        ("t.json", {"v1": {"timestamps": [[0.5, 4], [40, 44]], "sentences": [STIR, WALK]}}),
        ("t.json", {"v1": {"pass_1": {"notes": SEGMENTS[:1]}, "pass_2": {"notes": SEGMENTS[1:]}, "done": True}}),
        ("t.json", {"video_id": "v1", "description": "Cooking with me", "segments": SEGMENTS}),
        ("t.json", [{"video": {"id": "v1"}, "author": {"id": 7}, "clips": NUMBERED}]),
        ("t.json", [{"vid": "v1", "spans": 2, "times": [[0.5, 4], [40, 44]], "caps": [{"en": STIR}, {"en": WALK}]}]),
        ("t.json", pd.DataFrame(SEGMENTS).assign(video="v1").to_json(orient="split")),
        ("v1.json", NUMBERED),
        ("v1.en.json", [{"text": STIR, "start": 0.5, "duration": 3.5}, {"text": WALK, "start": 40, "duration": 4}]),
        ("v1.csv", f"id,start,end,text\n1,0.5,4,{STIR}\n2,40,44,{WALK}\n"),
        ("t.csv", f"video,start_ms,End (ms),text\nv1,500,4000,{STIR}\nv1,40000,44000,{WALK}\n"),
        ("t.csv", f'video,segment,text\nv1,"[0.5, 4]",{STIR}\nv1,0:40 - 0:44,{WALK}\n'),
        ("t.csv", f"id,start,end,text\nv1,[0.5 40.],[4 44],{np.array([STIR, WALK])}\n"),
        ("t.tsv", f"video\ttimestamps\tcaptions\nv1\t[(0.5, 4), (40, 44)]\t{json.dumps([STIR, WALK])}\n"),
    ],
)
def test_each_caption_gets_its_own_video_and_span(tmp_path, name, content):
    path = saved(tmp_path, name, content)
    assert clips(path) == TWO_CLIPS
    assert column(path, "clip_id") == ["v1_0.5_4", "v1_40_44"]


@pytest.mark.parametrize(
    "record",
    [
        {"video_id": "v1", "segments": SEGMENTS},
        {"video_id": "v1", "segments": pd.DataFrame(SEGMENTS).to_dict("list")},
        {"video_id": "v1", "timestamps": [[0.5, 4], [40, 44]], "captions": [STIR, WALK]},
    ],
)
def test_nested_parquet_and_long_json_lines_read_as_json_does(tmp_path, record, monkeypatch):
    monkeypatch.setattr("adverb_mining.io.tables.blocks.BLOCK_CHARACTERS", 500)
    pd.DataFrame([record | {"video_bytes": b"\xff"}]).to_parquet(tmp_path / "t.parquet")
    assert clips(tmp_path / "t.parquet") == TWO_CLIPS
    assert clips(saved(tmp_path, "t.jsonl", f"{json.dumps(record)}\n" * 20)) == TWO_CLIPS * 20


def test_later_json_lines_keep_their_ids_and_bring_new_columns(tmp_path, monkeypatch):
    monkeypatch.setattr("adverb_mining.io.tables.blocks.BLOCK_CHARACTERS", 200)
    ids = [*["a"] * 9, *["2020-01-01"] * 9, *[2**63 + 1] * 9, *[7] * 9]
    records = [{"clip_id": clip, "text": STIR} for clip in ids] + [{"clip_id": "z", "text": STIR, "video": "v"}]
    rows = read(saved(tmp_path, "t.jsonl", "\n".join(map(json.dumps, records))))[1]
    assert [row["clip_id"] for row in rows] == [*map(str, ids), "z"]
    assert rows[-1]["youtube_id"] == "v"


def test_a_dotted_path_chooses_between_captions(tmp_path):
    path = saved(tmp_path, "t.json", [{"video": "v1", "short": SEGMENTS, "long": [{"text": "He cooks a meal."}]}])
    with pytest.raises(InputError, match=r"both 'short\.text' and 'long\.text'"):
        read(path)
    assert clips(path, caption="short.text") == TWO_CLIPS


def test_a_prompt_is_never_a_caption(tmp_path):
    turns = [{"role": "user", "content": "Does he run slowly?"}, {"role": "assistant", "content": WALK}]
    path = saved(tmp_path, "t.json", [{"video": "v1.mp4", "messages": turns}])
    assert column(path, "caption") == column(path, "caption", caption="messages.content") == [WALK]


def test_a_sound_in_brackets_is_no_list(tmp_path):
    path = saved(tmp_path, "t.csv", "clip_id,caption\na,[Music]\nb,[1] He runs [2]\n")
    assert column(path, "caption") == ["[Music]", "[1] He runs [2]"]


def test_the_real_nested_files(shared):
    motions = read(shared / "data/descriptions/kit-ml.json")[1]
    assert len(motions) > 12_000
    assert (motions[0]["youtube_id"], motions[0]["end_time"]) == ("00001", 3.78)
    paragraphs = read(shared / "data/descriptions/dream-1k.jsonl")[1]
    assert len(paragraphs) == 1000
    assert paragraphs[0]["caption"].startswith("A character emerges")


def test_coco_clips_are_its_images(tmp_path):
    assert len(set(column(LAYOUTS / "coco-json/captions.json", "clip_id"))) == 60
    adverb_mining.build(LAYOUTS / "coco-json/captions.json", tmp_path)
    train = pd.read_parquet(tmp_path / "splits/captions-seen/train.parquet")
    test = pd.read_parquet(tmp_path / "splits/captions-seen/test.parquet")
    assert set(train.clip_id).isdisjoint(test.clip_id)


def test_coco_images_bring_their_videos(tmp_path):
    images = [{"id": 1, "video_id": "v1"}, {"id": 2, "video_id": "v1"}]
    annotations = [{"id": 8, "image_id": 1, "caption": STIR}, {"id": 9, "image_id": 2, "caption": WALK}]
    rows = read(saved(tmp_path, "t.json", {"images": images, "annotations": annotations}))[1]
    assert [(row["clip_id"], row["youtube_id"]) for row in rows] == [("1", "v1"), ("2", "v1")]


def test_whisper_is_narration_as_its_srt_is(tmp_path):
    cues = "1\n00:00:00,000 --> 00:00:04,000\nNow stir the soup slowly.\n\n"
    cues += "2\n00:00:40,000 --> 00:00:44,500\nThen chop the onion finely.\n"
    assert read(LAYOUTS / "whisper-tsv/soupvideo01.tsv")[1] == read(saved(tmp_path, "soupvideo01.srt", cues))[1]
    srt = saved(tmp_path, "soupvideo01.srt", cues.replace("44,500", "44,000"))
    assert read(LAYOUTS / "whisper-json/two/soupvideo01.json")[1] == read(srt)[1]
    assert set(column(LAYOUTS / "whisper-json/two", "youtube_id")) == {"cakevideo02", "soupvideo01"}
    assert not adverb_mining.build(LAYOUTS / "whisper-json/one", tmp_path / "out").splits


def test_whole_seconds_under_whispers_header_stay_seconds(tmp_path):
    assert clips(saved(tmp_path, "v1.tsv", f"start\tend\ttext\n40\t44\t{WALK}\n")) == TWO_CLIPS[1:]


@pytest.mark.parametrize(
    "name",
    [
        *(f"other-subtitle-formats/soup.{suffix}" for suffix in ("ass", "ttml", "sbv")),
        *("srt-variants/nonum.srt", "srt-variants/noms.srt"),
    ],
)
def test_other_subtitles(name):
    first = read(LAYOUTS / name)[1][0]
    assert (first["caption"], first["word_times"][0]) == ("Now stir the soup slowly.", 1)


def test_subtitles_that_cannot_be_read_say_why(tmp_path):
    with pytest.raises(InputError, match="Convert them to SRT or VTT"):
        read(saved(tmp_path, "a.scc", "Scenarist_SCC V1.0"))
    with pytest.raises(InputError, match="line 2 lacks times"):
        read(saved(tmp_path, "a.srt", "1\n0:01 --> 0:04\nStir slowly.\n"))


def test_rolling_captions_read_alike_as_vtt_and_as_srt():
    reading, rows = read(LAYOUTS / "rolling-srt/soupvideo01.en.srt")
    assert [row["caption"] for row in rows] == column(LAYOUTS / "rolling-srt/soupvideo01.en.vtt", "caption")
    assert not reading.unusable


@pytest.mark.parametrize(
    "tag", [".eng", ".English", ".en_US", ".en-GB.forced", ".fre", ".mp4", "_en", " (English)", ".English (auto)"]
)
def test_a_language_in_a_files_name_makes_no_second_video(tmp_path, tag):
    for name in ("talk.en.srt", f"talk{tag}.srt", "talk.part2.srt", "how_to.srt"):
        shutil.copy(LAYOUTS / "srt-variants/nonum.srt", tmp_path / name)
    reading, rows = read(tmp_path)
    assert {row["youtube_id"] for row in rows} == {"talk", "talk.part2", "how_to"}
    assert len(reading.skipped_files) == 1


@pytest.mark.parametrize(
    ("name", "options", "first"),
    [
        ("gifs.tsv", {"youtube_id": "1", "caption": "2"}, ("https://gifs.example/1.gif", None, None)),
        ("film.csv", {"clip_id": "1", "start_time": "2", "end_time": "3", "caption": "6"}, (None, 10, 14)),
        ("motion-texts", {"caption": "1", "start_time": "3", "end_time": "4"}, ("000001", None, None)),
    ],
)
def test_a_table_with_no_header_is_read_by_number(name, options, first):
    with pytest.raises(InputError, match=r"has no header.*column 1 is"):
        read(LAYOUTS / "headerless-tables" / name)
    rows = clips(LAYOUTS / "headerless-tables" / name, **options)
    assert len(rows) == 2
    assert rows[0][:3] == first
    assert "slowly" in rows[0][3]


def test_numbers_serve_under_a_header_too(tmp_path):
    path = saved(tmp_path, "t.csv", f"video,what\nv1,{STIR}\n")
    assert column(path, "caption", caption="2") == [STIR]


@pytest.mark.parametrize(
    ("header", "row", "clip_ids"),
    [
        ("id,start,end,text", "1,0,4", ["soup_0_4", "test_drive_0_4"]),
        ("id,text", "1", ["soup_1", "test_drive_1"]),
        ("clip_id,start,end,text", "1,0,4", ["soup_1", "test_drive_1"]),
        ("text", "", ["soup", "test_drive"]),
    ],
)
def test_in_a_folder_of_a_table_a_video_the_name_is_the_video(tmp_path, header, row, clip_ids):
    for name in ("soup", "test_drive"):
        saved(tmp_path, f"{name}.csv", f"{header}\n" + f"{row},{STIR}\n".lstrip(","))
    assert column(tmp_path, "clip_id") == clip_ids
    assert column(tmp_path, "youtube_id") == ["soup", "test_drive"]
    assert column(tmp_path, "division") == [None, None]


def test_the_parts_of_one_table_are_no_videos(tmp_path):
    for name in ("train", "test"):
        saved(tmp_path, f"{name}.csv", f"id,text\n1,{STIR}\n")
    assert column(tmp_path, "clip_id") == ["test_1", "train_1"]
    assert column(tmp_path, "youtube_id") == [None, None]


def test_files_that_may_share_their_clips_stop_the_run(tmp_path):
    for name in ("ann", "bo"):
        saved(tmp_path, f"{name}.csv", f"clip_id,text\n1,{STIR}\n")
    with pytest.raises(InputError, match="the same numbers for their clips"):
        read(tmp_path)
    assert column(tmp_path, "clip_id", youtube_id="") == ["1", "1"]


def test_frames_keep_the_clips_of_a_video_apart(tmp_path):
    path = saved(tmp_path, "t.csv", f"video,start_frame,end_frame,text\nv,0,9,{STIR}\nv,10,19,{WALK}\n")
    assert column(path, "clip_id") == ["v_0_9", "v_10_19"]


def test_folders_give_divisions_in_a_zip_and_on_disk(tmp_path):
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        for division in ("train", "test"):
            path = saved(tmp_path, f"corpus/{division}/captions.csv", f"clip_id,caption\n{division}-clip,{STIR}\n")
            archive.write(path, path.relative_to(tmp_path))
    for source in ("corpus.zip", "corpus"):
        assert column(tmp_path / source, "division") == ["test", "train"]


def test_a_workbook_reads_as_its_csv_does(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Read me first"])
    for division in ("train", "test"):
        sheet = workbook.create_sheet(division)
        for row in (["My captions"], [], ["Video", "Start", "End", "Caption"], [7, pd.Timedelta("1s"), 4, STIR]):
            sheet.append(row)
    sheet.append(["#NAME?", 0, 4, WALK])
    workbook.save(tmp_path / "t.xlsx")
    reading, rows = read(tmp_path / "t.xlsx")
    assert [(row["clip_id"], row["division"]) for row in rows] == [("7_1_4", "train"), ("7_1_4", "test")]
    assert reading.unusable_records[0].record == "sheet test, row 5"
    sheet["XFD1048576"] = "stray"
    workbook.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="reaches XFD1048576"):
        read(tmp_path / "t.xlsx")


@pytest.mark.parametrize(
    "negation",
    [
        "doesn&#39;t",
        "doesn&amp;#x27;t",
        "doesn&rsquo;t",
        "doesn\ufffdt",
        "doesn\\'t",
        "doesn%27t",
        "doesn\u00e2\u20ac\u2122t",
    ],
)
def test_a_garbled_negation_still_negates(tmp_path, negation):
    path = saved(tmp_path, "t.csv", f"clip_id,caption\na,He {negation} run quickly\nb,Zoë runs quickly at R&D\n")
    mentions = pd.read_parquet(adverb_mining.mine(path, tmp_path / "m.parquet").path)
    assert mentions.caption.tolist() == ["Zoë runs quickly at R&D"]


@pytest.mark.parametrize("field", ["clip_id", "video_id"])
def test_destroyed_ids_are_named_and_merge_nothing(tmp_path, field):
    ids = ["1e5", "#NAME?", "#¿NOMBRE?", "7.12346E+18", "7.12346E18"]
    reading, rows = read(saved(tmp_path, "t.csv", f"{field},caption\n" + "".join(f"{id},{STIR}\n" for id in ids)))
    assert [row["clip_id"] for row in rows] == ["1e5"]
    assert [record.record for record in reading.unusable_records] == ["row 3", "row 4", "row 5", "row 6"]


def test_whole_floats_are_ids_until_they_lose_digits(tmp_path):
    pd.DataFrame({"clip_id": [12.0, 123456789012.0, 7.123456e18], "caption": STIR}).to_parquet(tmp_path / "t.parquet")
    assert column(tmp_path / "t.parquet", "clip_id") == ["12", "123456789012"]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("t.csv", "clip_id,caption\na,Zoë runs\n"),
        ("t.json", '[{"clip_id": "a", "caption": "Zoë runs"}]'),
        ("t.srt", "1\n00:00:01,000 --> 00:00:02,000\nZoë runs\n"),
    ],
)
def test_another_encoding_has_to_be_named(tmp_path, encoding, name, text):
    path = saved(tmp_path, name, text.encode(encoding))
    with pytest.raises(InputError, match=r"not UTF-8.*encoding"):
        read(path)
    assert column(path, "caption", encoding=encoding) == ["Zoë runs"]
    with pytest.raises(InputError, match="cannot be 'klingon'"):
        read(path, encoding="klingon")


def test_a_run_names_its_columns_and_all_that_it_passes_over(tmp_path, cli):
    saved(tmp_path, "in/captions.csv", f"Key,url,sentence\nk,https://youtu.be/dQw4w9WgXcQ,{STIR}\n")
    for name in ("notes.docx", "README.txt", "more/captions.csv"):
        saved(tmp_path / "in", name, b"\xff")
    shown = cli("mine", tmp_path / "in", "--out", tmp_path / "m.parquet", "--clip-column", "key")
    assert "in: video from 'url'; clip from 'Key'; caption from 'sentence'" in shown
    assert "README.txt, notes.docx, more/" in shown


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", f"video,clip_start,clip_end,text\nv1,0.5,4,{STIR}\nv1,40,44,{WALK}\n"),
        ("t.csv", f"video,from,to,text\nv1,0.5,4,{STIR}\nv1,40,44,{WALK}\n"),
        ("t.csv", f"video,start_offset_ms,end_offset_ms,text\nv1,500,4000,{STIR}\nv1,40000,44000,{WALK}\n"),
        ("t.csv", f'vid_name,ts,desc\nv1,"[0.5, 4]",{STIR}\nv1,"[40, 44]",{WALK}\n'),
        ("t.json", [{"uid": "v1", "segments": NUMBERED}]),
        ("t.json", [{"name": "v1", "segments": NUMBERED}, {"name": "v2", "segments": []}]),
        (
            "t.json",
            [
                {
                    "video": "v1",
                    "start": 0,
                    "end": 99,
                    "steps": [{"span": [0.5, 4], "text": STIR}, {"span": [40, 44], "text": WALK}],
                }
            ],
        ),
        ("t.json", {"v1": {"narrations": SEGMENTS, "summaries": [{"text": "He cooks a meal."}]}}),
        ("t.json", {f"gone{number}": {"notes": []} for number in range(300)} | {"v1": {"notes": SEGMENTS}}),
    ],
)
def test_times_and_videos_under_other_names(tmp_path, name, content):
    assert clips(saved(tmp_path, name, content)) == TWO_CLIPS


def test_the_address_of_cocos_publisher_is_no_video(tmp_path):
    annotations = [{"id": 8, "image_id": 1, "caption": STIR}, {"id": 9, "image_id": 2, "caption": WALK}]
    path = saved(tmp_path, "t.json", {"info": {"url": "http://coco.example/2017"}, "annotations": annotations})
    assert column(path, "youtube_id") == [None, None]


def test_didemos_votes_on_chunks_are_no_spans(tmp_path):
    path = saved(tmp_path, "t.json", [{"video": "v1", "description": STIR, "times": [[4, 4], [0, 1], [4, 4]]}])
    assert clips(path) == [("v1", None, None, STIR)]


def test_a_key_with_only_its_own_captions_is_the_clip(tmp_path):
    for content in ({"c1": [STIR]}, {"c1": SEGMENTS[0]}):
        row = read(saved(tmp_path, "t.json", content))[1][0]
        assert (row["clip_id"], row["youtube_id"]) == ("c1", None)


def test_a_file_that_several_ids_share_is_their_video(tmp_path):
    records = [
        {"video_id": clip, "video_path": "a/v1.mp4", "timestamp": [], "captions": [{"content": STIR}]} for clip in "ab"
    ]
    path = saved(tmp_path, "t.json", records)
    assert column(path, "clip_id") == ["a", "b"]
    assert column(path, "youtube_id") == ["a/v1.mp4"] * 2


def test_a_chat_of_several_turns_may_list_its_video(tmp_path):
    turns = [{"role": "user", "content": "What now?"}, {"role": "assistant", "content": WALK}] * 2
    assert (
        clips(saved(tmp_path, "t.json", [{"videos": ["v1.mp4"], "messages": turns}]))
        == [("v1.mp4", None, None, WALK)] * 2
    )


def test_records_spelled_in_a_cell_are_no_caption(tmp_path):
    with pytest.raises(InputError, match="row 2: caption holds a list or an object"):
        read(saved(tmp_path, "t.tsv", f"video\tcaptions\nv1\t{json.dumps(SEGMENTS)}\n"))


def test_a_repository_of_hugging_face(tmp_path):
    saved(tmp_path, "README.md", "# Soup")
    (tmp_path / "data").mkdir()
    frame = pd.DataFrame({"video": [{"bytes": b"\xff", "path": "v1.mp4"}], "caption": [[STIR, WALK]]})
    frame.to_parquet(tmp_path / "data/train-00000-of-00001.parquet")
    assert clips(tmp_path) == [("v1.mp4", None, None, STIR), ("v1.mp4", None, None, WALK)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("v1.json", {"language_probability": 1, "language": "en", "segments": SEGMENTS}),
        ("v1.json", [segment | {"seek": 0} for segment in NUMBERED]),
        (
            "v1.json",
            {"text": "", "chunks": [{"timestamp": [0.5, 4], "text": STIR}, {"timestamp": [40, None], "text": WALK}]},
        ),
        (
            "v1.wav.json",
            {
                "systeminfo": "",
                "transcription": [
                    {"offsets": {"from": 500, "to": 4000}, "text": STIR},
                    {"offsets": {"from": 40000, "to": 44000}, "text": WALK},
                ],
            },
        ),
        ("v1.csv", f'Start;End;Speaker;Text\r500.0;4000.0;0;"{STIR}"\r40000;44000;1;{WALK}\r'),
    ],
)
def test_whispers_relatives_are_narration_too(tmp_path, name, content):
    whisper = saved(tmp_path, "whisper/v1.json", {"text": "", "segments": SEGMENTS})
    for field in ("youtube_id", "caption", "word_times"):
        assert column(saved(tmp_path, name, content), field) == column(whisper, field)


@pytest.mark.parametrize(
    ("header", "soup", "cake"),
    [
        ("id,start,end", ["2,5,9", "1,0,4"], ["3,20,24", "1,0,4", "2,5,9"]),
        ("id,start,end", ["12,5,9", "11,0,4"], ["23,20,24", "21,0,4", "22,5,9"]),
        ("id", ["seg_1", "seg_2"], ["seg_1", "seg_2", "seg_3"]),
        ("segment_id,start,end", ["s1,0,4", "s2,5,9"], ["s1,1,4", "s2,5,9", "s3,20,24"]),
    ],
)
def test_a_table_a_video_may_be_shuffled_or_count_with_words(tmp_path, header, soup, cake):
    for name, rows in {"soup": soup, "cake": cake}.items():
        saved(tmp_path, f"{name}.csv", f"{header},text\n" + "".join(f"{row},{STIR}\n" for row in rows))
    assert column(tmp_path, "youtube_id") == ["cake"] * 3 + ["soup"] * 2
    assert len(set(column(tmp_path, "clip_id"))) == 5


def test_the_files_of_many_writers_share_their_clips(tmp_path):
    for writer in range(12):
        saved(tmp_path, f"writer{writer}.csv", f"clip_id,text\nc1,{STIR}\n")
    assert column(tmp_path, "clip_id") == ["c1"] * 12
    assert column(tmp_path, "youtube_id") == [None] * 12


@pytest.mark.parametrize("pattern", ["soup_{}.csv", "{}set.csv", "soup_{}/captions.csv"])
def test_names_give_divisions_beside_a_file_that_has_none(tmp_path, pattern):
    with zipfile.ZipFile(tmp_path / "corpus.zip", "w") as archive:
        for word in ("extra", "test", "train"):
            archive.writestr(pattern.format(word), f"clip_id,caption\n{word},{STIR}\n")
    assert column(tmp_path / "corpus.zip", "division") == [None, "test", "train"]


def test_copies_and_translations_of_a_table_are_passed_over(tmp_path):
    for name in ("v1.en.csv", "v1.de.csv", "v1.en.xlsx", "~$v1.en.xlsx"):
        saved(tmp_path, name, f"start,end,text\n0,4,{STIR}\n")
    reading, rows = read(tmp_path)
    assert len(rows) == 1
    assert reading.skipped_files == ["v1.de.csv", "v1.en.xlsx", "~$v1.en.xlsx"]


@pytest.mark.parametrize("unit", ["a", "0", "\n", "a ", "[", "{", "<"])
def test_a_long_cell_takes_no_quadratic_time(tmp_path, unit):
    cell = unit * 300_000 + "!"
    files = {
        "t.json": [{"video": cell, "notes": [{"note": cell}]}],
        "u.json": "{}" + cell,
        "t.csv": cell,
        "t.srt": f"1\n00:00:01,000 --> 00:00:02,000\n{cell}",
    }
    start = time.process_time()
    video_keys(pa.array([cell]))
    for name, content in files.items():
        with suppress(InputError):
            read(saved(tmp_path, name, content))
    assert time.process_time() - start < 20


def test_json_lines_may_hold_deep_values_and_a_new_key_each(tmp_path, monkeypatch):
    monkeypatch.setattr("adverb_mining.io.tables.blocks.BLOCK_CHARACTERS", 2000)
    deep = json.loads("[" * 200 + "]" * 200)
    for extras in ([{"deep": deep}] * 20, [{f"key{number}": 1} for number in range(600)]):
        lines = [json.dumps({"clip_id": "a", "text": STIR} | extra) for extra in extras]
        assert column(saved(tmp_path, "t.jsonl", "\n".join(lines)), "caption") == [STIR] * len(extras)

import json
import re
import shutil
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from playwright.sync_api import expect

import adverb_mining
from adverb_mining.corpora import youtube
from adverb_mining.dataset.annotation_files import read_annotations
from adverb_mining.dataset.annotations import Annotations
from adverb_mining.dataset.manifest import DatasetManifest
from adverb_mining.dataset.report.charts import Charts
from adverb_mining.dataset.report.report_page import MOST_EXAMPLES, write_report
from adverb_mining.provenance import Provenance, Stage
from adverb_mining.schema import ANNOTATIONS, padded, with_columns

MARKUP = "</script><img src=x><!-- & <b>slowly</b>"


def corpus(actions, adverbs, caption="A caption.", name="mine"):
    columns = {"clustered_action": actions, "clustered_adverb": adverbs, "clip_id": ["clip"] * len(actions)}
    rows = padded(pa.table(columns | {"caption": pa.repeat(caption, len(actions))}), ANNOTATIONS)
    return Annotations(name, rows, {"slowly": "quickly", "quickly": "slowly"})


def report(annotations, path):
    provenance = Provenance(summary=annotations.summary())
    manifest = DatasetManifest(corpora={annotations.corpus: provenance})
    write_report(manifest, {annotations.corpus: annotations}, path)
    return path


def data_of(path):
    return json.loads(re.search(r'id="data">(.*?)</script>', path.read_text(encoding="utf-8"))[1])["corpora"]


def test_the_figures_count_the_rows():
    figures = Charts(corpus(["run", "cut", "cut", "cut", "cut"], ["quickly", "slowly", "slowly", "slowly", "quickly"]))
    grid = figures.grid()
    tail = figures.tail()
    assert {(grid["actions"][x], grid["adverbs"][y]): rows for x, y, rows in grid["cells"]} == {
        ("cut", "slowly"): 3,
        ("cut", "quickly"): 1,
        ("run", "quickly"): 1,
    }
    assert grid["actions"] == ["cut", "run"]
    assert (tail["steps"], tail["half"], tail["few"]) == ([[1, 3], [3, 1]], 1, 3)
    assert figures.balance() == [("slowly", 3, "quickly", 2)]
    assert len({tuple(row[:2]) for row in figures.examples(3)}) == 3


def test_the_page_is_bounded_however_many_rows_and_labels(tmp_path):
    rng = np.random.default_rng(0)
    actions = rng.integers(2000, size=30_000).astype(str).tolist()
    adverbs = rng.integers(100, size=30_000).astype(str).tolist()
    path = report(corpus(actions, adverbs, "word" * 250), tmp_path / "report.html")
    (data,) = data_of(path)
    assert (len(data["examples"]), len(data["grid"]["actions"]), data["grid"]["cut"]) == (MOST_EXAMPLES, 150, True)
    assert path.stat().st_size < 3_500_000


def test_a_later_run_reports_on_the_whole_folder(sample_dataset, tmp_path):
    folder = shutil.copytree(sample_dataset, tmp_path / "out")
    (tmp_path / "tiny.csv").write_text("clip_id,action,adverb\n")
    (folder / "annotations/activitynet.parquet").unlink()
    dataset = adverb_mining.split(tmp_path / "tiny.csv", folder)
    page = dataset.report.read_text(encoding="utf-8")
    for name in [*dataset.manifest["corpora"], *dataset.manifest["splits"]]:
        assert f">{name}<" in page
    assert [bool(data["examples"]) for data in data_of(dataset.report)] == [True, True, False, False]
    assert "changed or gone" in page
    assert "No annotations." in page


@pytest.fixture
def visit(page):
    """Open a page, which must load nothing else and log nothing."""
    loaded = set()
    logged = []
    page.on("request", lambda request: loaded.add(request.url))
    page.on("console", lambda message: logged.append(message.text))

    def open_page(path):
        page.goto(path.as_uri())
        return page

    yield open_page
    assert (len({url for url in loaded if url != "data:,"}), logged) in [(0, []), (1, [])]


def test_the_page_fits_the_window_and_its_tabs_search_and_cells_work(visit, sample_dataset):
    page = visit(sample_dataset / "report.html")
    for width in (390, 1280):
        page.set_viewport_size({"width": width, "height": 800})
        for selector in ("html", "#splits", "#examples .scroll"):
            assert page.locator(selector).evaluate("element => element.scrollWidth <= element.clientWidth")
    assert page.locator(".corpus:visible").get_attribute("aria-label") == "vatex"
    page.get_by_role("button", name="msr-vtt").click()
    rows = read_annotations([sample_dataset / "annotations/msr-vtt.parquet"])[0].rows.to_pylist()
    pairs = Counter((row["clustered_action"], row["clustered_adverb"]) for row in rows)
    cells = page.locator(".corpus:visible [data-query]")
    listed = page.locator("#examples tbody tr")
    assert cells.count() == len(pairs)
    page.click("#more")
    assert listed.count() == 112
    cells.first.click()
    pair = re.findall(r":(\w+)", page.input_value("#search"))
    assert listed.count() == pairs[tuple(pair)]
    assert listed.first.locator("mark").count() >= 2
    page.fill("#search", f'"{rows[0]["caption"].upper()}"')
    assert rows[0]["caption"] in listed.first.inner_text()
    page.fill("#search", "((no such words")
    assert page.inner_text("#found").startswith("0 of ")


def test_markup_in_a_caption_or_a_label_stays_text(visit, tmp_path):
    marked_up = corpus([MARKUP], [MARKUP], MARKUP)
    marked_up.antonyms = {MARKUP: "other"}
    page = visit(report(marked_up, tmp_path / "report.html"))
    assert page.locator("#examples td").all_inner_texts()[:3] == [MARKUP] * 3
    assert page.locator(".balance th").first.inner_text() == MARKUP
    assert page.locator("img").count() == 0


def listed(page, query):
    page.fill("#search", query)
    return page.locator("#examples td:nth-child(4)").all_inner_texts()


def test_examples_are_found_by_their_own_words_and_by_any_of_their_captions(visit, tmp_path):
    filler = "Nothing happens here for a while. " * 20
    rows = pa.table(
        {
            "row_id": list("abcde"),
            "clip_id": list("abcde"),
            "clustered_action": ["mix", "mix", "cut", "cut", 'say "a: b"'],
            "action": ["stir", "mix", "chop", "cut", "say"],
            "clustered_adverb": ["outdoor", "slowly", "slowly", "carefully", "slowly"],
            "adverb": ["outside", "slowly", "slowly", "with care", "slowly"],
            "caption": ["He stirs outside.", f"{filler}She mixes slowly. {filler}", "x", "Cut it with care.", "y"],
            "caption_count": [2, 1, 3, 1, 1],
            "youtube_id": ["dQw4w9WgXcQ", "kitchen_004", "https://youtu.be/9bZkp7q19f0", "kitchen_001", None],
            "start_time": [61.5, 3, None, 3, 3],
        }
    )
    others = pa.table({"row_id": ["a", "gone"], "caption": ["A cook stirs soup outside.", "soup"]})
    page = visit(report(Annotations("mine", padded(rows, ANNOTATIONS), {}, other_captions=others), tmp_path / "r.html"))
    links = [link.get_attribute("href") for link in page.locator("#examples a").all()]
    assert sorted(links) == [youtube.watch_address("9bZkp7q19f0", 0), youtube.watch_address("dQw4w9WgXcQ", 61)]
    for query, clips in {
        "adverb:outside": "a",
        "action:stir": "a",
        "action:stirring": "a",
        "action:mix": "ab",
        "Action : cut": "cd",
        "action: cut adverb: slowly": "c",
        "action: adverb:outdoor": "a",
        "action:cut adverb:": "cd",
        "adverb: “with care”": "d",
        '"stirs  soup': "a",
        '"mixes slowly"': "b",
    }.items():
        assert sorted(listed(page, query)) == list(clips), query
    assert page.inner_text("#examples td:nth-child(3)") == "… She mixes slowly. …"
    listed(page, "care")
    assert page.locator("mark").all_inner_texts() == ["Cut", "with care"]
    listed(page, "chop")
    assert "and 2 more, not on this page" in page.inner_text("#examples tbody")
    for cell in page.locator("[data-query]").all():
        cell.click()
        assert page.inner_text("#found") == "1 of 5 rows"


def test_a_pair_that_is_cut_short_says_so_and_back_restores_the_search(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("adverb_mining.dataset.report.report_page.MOST_EXAMPLES", 10)
    page = visit(report(corpus(["bend"] * 30 + ["cut"] * 3, ["slowly"] * 33), tmp_path / "report.html"))
    assert len(listed(page, "action:cut")) == 3
    assert page.locator("#cut-short").is_hidden()
    page.click("[data-query='action:bend adverb:slowly']")
    notice = "This page holds 7 of the 30 rows of bend slowly. All are in annotations/mine.parquet."
    assert page.inner_text("#cut-short") == notice
    if page.context.browser.browser_type.name == "chromium":
        page.goto("about:blank")
        page.go_back()
    else:  # Playwright loses Firefox's page on Back, and a reload restores it in the same way
        page.reload()
    expect(page.locator("#search")).to_have_value("action:bend adverb:slowly")
    expect(page.locator("#examples tbody tr")).to_have_count(7)


def test_one_endless_sentence_is_cut_around_its_pair():
    endless = corpus(["cut"], ["slowly"], "and slowly " + "so on " * 200 + "he cuts it slowly " + "and so on " * 200)
    endless.rows = with_columns(endless.rows, action=pa.array(["cut"]), adverb=pa.array(["slowly"]))
    ((caption,),) = [cell for cell in Charts(endless).examples(1)[0] if isinstance(cell, list)]
    assert re.fullmatch("… .*he cuts it slowly.* …", caption)
    assert len(caption) < 310


def described_dataset(path):
    """Write the report of a corpus and two splits, of which "old" has only what the first release stored."""
    annotations = corpus(["cut"] * 4, ["slowly", "slowly", "quickly", "oddly"])
    annotations.kinds = {"slowly": "manner", "quickly": "manner"}
    annotations.set_aside = Annotations("mine", annotations.rows[:0], {"warmly": "coldly", "coldly": "warmly"})
    provenance = Provenance(
        summary=annotations.summary(),
        stages=[Stage.of("rare adverbs", "rows", 4, {"rare": 153})],
        adverbs_left_out={"coldly": 0, "warmly": 153},
        min_rows=5,
        only_clips="hash",
        stages_before_splitting=[Stage.of("clips", "rows", 1, {"absent": 3}), Stage.of("rare", "rows", 0, {"rare": 1})],
    )
    old = {"rows": {"train": 1, "validation": 2, "unlabelled": 3, "test": 4}, "dropped": {"leak": 1000}}
    priors = {
        "normalised": {"antonym_accuracy": 0.6, "antonym_accuracy_macro": 0.8},
        "counts": {"antonym_accuracy": 0.7, "antonym_accuracy_macro": 0.55},
    }
    new = old | {
        "unused": {"another kind": 234},
        "notes": [MARKUP],
        "not_promised": {"train has every adverb": "it lacks oddly"},
        "adverbs_left_out": {"gently": {"rows": 40, "antonym": "firmly", "antonym_rows": 2, "reason": "too rare"}},
        "test_rows_by_kind": {"manner": 1, "place": 3},
        "video_blind": {"from_action": priors, "from_length": 0.0, "paired_rows": 4},
    }
    manifest = DatasetManifest(corpora={"mine": provenance}, splits={"old": old, "new": new})
    write_report(manifest, {"mine": annotations}, path)
    return path


def test_a_corpus_and_a_split_show_their_figures_and_what_they_leave_out(visit, tmp_path):
    page = visit(described_dataset(tmp_path / "report.html"))
    assert page.locator(".kinds .kind").all_inner_texts() == ["manner 3 (75%)", "no kind 1 (25%)"]
    assert page.inner_text(".rare").endswith("under 5 rows: warmly 153 (coldly 0).")
    assert "--only-clips left 0 of the 4 rows to split" in page.inner_text(".notice")

    old, new = page.locator("#splits tbody tr").all()
    assert old.locator(".number").all_inner_texts()[4:] == ["1,000", *["\N{EN DASH}"] * 3]
    assert new.locator(".number").all_inner_texts()[4:] == ["1,234", "0.800", "0.700", "0.000"]
    assert new.locator(".warning").inner_text() == MARKUP
    new.locator("summary").click()
    for text in ("1 adverb left out", "(too rare): gently 40 (firmly 2).", "234: another kind", "place 3 (75%)"):
        assert text in new.inner_text()
    assert "Not promised: train has every adverb (it lacks oddly)." in new.inner_text()
    assert new.locator("summary").inner_text().startswith("0 kept, 1 not promised")
    assert page.inner_text(".badge") == "No promise broken; 1 of 2 splits promise less"

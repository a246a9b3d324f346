import json
import re
import shutil
from collections import Counter

import numpy as np
import pyarrow as pa
import pytest
from needs import need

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


def report(annotations, path, sample=False):
    provenance = Provenance(sample=sample, summary=annotations.summary())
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
    path = report(corpus(actions, adverbs, "word " * 200), tmp_path / "report.html")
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


@pytest.fixture(scope="module")
def browser():
    need(shutil.which("chromium"), "needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--host-resolver-rules=MAP * ~NOTFOUND"]
        )


@pytest.fixture
def visit(browser):
    """Open a page, which must load nothing else and raise no error."""
    page = browser.new_page(offline=True)
    loaded = []
    errors = []
    page.on("request", lambda request: loaded.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda message: errors.append(message.text))

    def open_page(path):
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert (len(loaded), errors) == (1, [])


def test_tabs_search_and_cells_in_a_browser(visit, sample_dataset):
    page = visit(sample_dataset / "report.html")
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


@pytest.mark.parametrize("sample", [False, True])
def test_only_a_real_youtube_clip_links_to_its_start(visit, tmp_path, sample):
    clips = corpus(["cut", "cut"], ["slowly", "slowly"])
    clips.rows = with_columns(
        clips.rows, youtube_id=pa.array(["-abcdefghij", "my-video"]), start_time=pa.array([61.5, 3.0])
    )
    page = visit(report(clips, tmp_path / "report.html", sample))
    links = [link.get_attribute("href") for link in page.locator("#examples a").all()]
    assert links == ([] if sample else [youtube.watch_address("-abcdefghij", 61.5)])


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


def test_a_corpus_shows_its_kinds_its_rare_adverbs_and_the_cost_of_only_clips(visit, tmp_path):
    page = visit(described_dataset(tmp_path / "report.html"))
    assert page.locator(".kinds .kind").all_inner_texts() == ["manner 3 (75%)", "no kind 1 (25%)"]
    assert page.inner_text(".rare").endswith("under 5 rows: warmly 153 (coldly 0).")
    assert "--only-clips left 0 of the 4 rows to split" in page.inner_text(".notice")


def test_a_split_shows_its_blind_figures_and_what_it_leaves_out(visit, tmp_path):
    page = visit(described_dataset(tmp_path / "report.html"))
    old, new = page.locator("#splits tbody tr").all()
    assert old.locator(".number").all_inner_texts()[4:] == ["1,000", *["\N{EN DASH}"] * 3]
    assert new.locator(".number").all_inner_texts()[4:] == ["1,234", "0.800", "0.700", "0.000"]
    assert new.locator(".warning").inner_text() == MARKUP
    new.locator("summary").click()
    for text in ("1 adverb left out", "(too rare): gently 40 (firmly 2).", "234: another kind", "place 3 (75%)"):
        assert text in new.inner_text()
    assert "Not promised: train has every adverb (it lacks oddly)." in new.inner_text()


@pytest.mark.parametrize("width", [390, 1280])
def test_the_splits_fit_the_window(visit, sample_dataset, width):
    page = visit(sample_dataset / "report.html")
    page.set_viewport_size({"width": width, "height": 800})
    for selector in ("html", "#splits"):
        assert page.locator(selector).evaluate("element => element.scrollWidth <= element.clientWidth")

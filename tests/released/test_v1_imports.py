"""Each name that the first release's manual showed is still where it was."""

import inspect
import re
from importlib import import_module

import pytest

import adverb_mining

TOP_LEVEL = """
    AdverbMiningError DownloadError InputError OutputError audit_consensus audit_export audit_import audit_report
    audit_review audit_sample build check compare copy_clusters download download_clips download_published
    download_subtitles evaluate explain export features import_features mine predict search search_index split
    suggest_clusters train
"""
IN_MODULES = [
    "consensus.votes.consensus",
    "corpora.corpus.Clip",
    "corpora.corpus.Corpus",
    "corpora.corpus.Unusable",
    "searching.index.Index",
    "searching.index.NoConceptFits",
    "steps.search.search_index",
    "video.store.open_store",
    "video.store.write_store",
]


def test_the_top_level_has_lost_no_name():
    for name in TOP_LEVEL.split():
        assert name in adverb_mining.__all__
        assert callable(getattr(adverb_mining, name))


@pytest.mark.parametrize("path", IN_MODULES)
def test_a_name_is_defined_where_the_manual_showed_it(path):
    module_name, name = f"adverb_mining.{path}".rsplit(".", 1)
    assert getattr(import_module(module_name), name).__module__ == module_name


def test_the_motion_columns_are_defined_where_the_manual_showed_them():
    descriptor = import_module("adverb_mining.video.descriptor")
    assert len(descriptor.COLUMNS) == 136
    # A constant does not know its module, so look for its assignment.
    assert re.search(r"^COLUMNS\b.*=", inspect.getsource(descriptor), re.MULTILINE)

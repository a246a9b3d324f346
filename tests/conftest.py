import pytest
from browsers import BROWSERS, launch
from click.testing import CliRunner
from needs import SHARED, need

import adverb_mining
from adverb_mining.cli import main


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """No test reads or fills the user's own cache."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("ADVERB_MINING_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def shared():
    need((SHARED / "data").is_dir(), "needs the real data in ../shared")
    return SHARED


@pytest.fixture(scope="session")
def sample_dataset(tmp_path_factory):
    """The folder that `build sample` writes. Copy it before changing it."""
    return adverb_mining.build("sample", tmp_path_factory.mktemp("sample") / "out").folder


@pytest.fixture
def cli():
    """Run a command in this process, check its exit code, and return what it printed."""

    def run(*arguments, code=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result.output

    return run


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    """Each browser in turn, started once for a file of tests."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, launch(playwright, request.param) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A new tab of 1280 by 720 pixels. An error in a script fails the test."""
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert errors == []


def pytest_make_parametrize_id(val, argname):
    """Packed bytes can hold the time, and parallel workers must agree on each test's name."""
    return argname if isinstance(val, bytes) else None

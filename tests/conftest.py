import gc
import os
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from chisim_cli.__main__ import _OBJECTS_PER_COLLECTION, let_idle_threads_sleep
from chisim_cli.cli.main import main
from chisim_cli.experiments.corpora import registry
from chisim_cli.files.cache import cache_folder
from tests.browsing import BROWSERS, Page
from tests.helpers import require_encoder

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

let_idle_threads_sleep()  # in pytest's workers, which share the cores
gc.set_threshold(_OBJECTS_PER_COLLECTION)  # as in the command's own process
os.environ["CHISIM_ENCODER"] = "none"  # which is quicker; a test can ask for the fixture `auto`
# UMAP would compile for over a minute. Numba must know before any test imports it.
os.environ["NUMBA_DISABLE_JIT"] = "1"

_mirror = os.environ.get("CHISIM_MIRROR", "")
_ARCHIVES = Path(_mirror) if _mirror and os.path.isdir(_mirror) else cache_folder() / "archives"
_ARCHIVES = _ARCHIVES.resolve()


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and the workers must agree on the tests' names."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """A test is slow if it says so, or asks for a corpus or a program."""
    for item in items:
        if {"require", "require_corpus", "require_encoder", "compile_latex"} & set(
            item.function.__code__.co_names
        ) or "auto" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True, scope="session")
def corpora_are_unpacked_once():
    """Each test still reads and counts the files. An archive that a test wrote is not kept."""
    unpack = registry._members
    kept = cache(lambda archive: list(unpack(archive)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            registry, "_members", lambda x: (kept if x.parent == _ARCHIVES else unpack)(x)
        )
        yield


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Give each test its own folder and cache, and keep it from the publishers and the hub."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CHISIM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("CHISIM_MIRROR", str(_ARCHIVES))
    monkeypatch.setenv("CHISIM_OFFLINE", "1")
    monkeypatch.delenv("CHISIM_MEMORY_LIMIT", raising=False)


@pytest.fixture
def auto(monkeypatch):
    """The default as users have it, with the real encoders."""
    require_encoder()
    monkeypatch.delenv("CHISIM_ENCODER")


@pytest.fixture
def chisim():
    """Call the command line in this process, and require an exit status."""

    def call(*arguments, status=0):
        arguments = [str(argument) for argument in arguments]
        if arguments[0] in ("run", "check", "tables") and "--jobs" not in arguments:
            arguments += ["--jobs", "1"]
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.stderr[-2000:]
        return result

    return call


@pytest.fixture(scope="session")
def browsers():
    """By name. Each is started once, when it is first asked for."""
    with ExitStack() as started:
        yield cache(lambda name: started.enter_context(BROWSERS[name]()))


@pytest.fixture
def page(request, browsers):
    """A new tab, in Chromium unless the test is marked `in_both_browsers`."""
    tab = Page(browsers(getattr(request, "param", "chromium")))
    yield tab
    tab.close()

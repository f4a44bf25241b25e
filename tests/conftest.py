"""Every test gets a home of its own, and all share the prepared models."""

import os
from pathlib import Path

import platformdirs
import pytest
from hypothesis import settings

from rag.privacy import disable_telemetry

disable_telemetry()
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

MODEL_CACHE = platformdirs.user_cache_path("citewell")
SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(autouse=True, scope="session")
def _no_user_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for variable in [name for name in os.environ if name.startswith("CITEWELL_")]:
            patch.delenv(variable)
        empty = tmp_path_factory.mktemp("config") / "config.toml"
        empty.touch()
        patch.setenv("CITEWELL_CONFIG", str(empty))
        patch.setenv("CITEWELL_CACHE", str(MODEL_CACHE))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(autouse=True)
def _empty_default_library(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("data")
    monkeypatch.setenv("XDG_DATA_HOME", str(home))
    # Where the variable means nothing, the user's real library must still be out of reach.
    monkeypatch.setattr(platformdirs, "user_data_path", lambda name: home / name)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return SHARED_DATA


@pytest.fixture(scope="session")
def small_engine(tmp_path_factory, _no_user_settings):
    """Real models and real Chroma over tests/small_library.py, quoting only. Do not change it."""
    from rag.engine import Engine
    from rag.settings import load_settings
    from tests.small_library import PAPERS

    folder = tmp_path_factory.mktemp("small") / "library"
    engine = Engine(load_settings(library=folder, llm="none"), create=True)
    engine.own_library().add(PAPERS)
    yield engine
    engine.close()

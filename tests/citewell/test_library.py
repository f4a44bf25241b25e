import asyncio
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models import FakeListChatModel
from langchain_core.prompts import ChatPromptTemplate
from langchain_tests.integration_tests import RetrieversIntegrationTests
from langsmith.utils import tracing_is_enabled

import citewell
from rag.engine import Engine
from tests.ui.api.serving import FOLLOW_UP, OPPO, SPEED_UP

ROOT = Path(__file__).parents[2]
QUICK = {"llm": "none", "preset": "fast"}


@pytest.fixture
def library():
    with citewell.open_library(**QUICK) as library:
        yield library


def test_importing_loads_nothing_heavy_and_changes_nothing(tmp_path):
    code = """
import os, sys
before = dict(os.environ)
import citewell
assert os.environ == before
assert not {"numpy", "pydantic", "langchain_core", "threading"} & (set(sys.modules) - LOADED)
from citewell import *
assert os.environ == before
assert not {"torch", "chromadb", "gradio", "onnxruntime"} & set(sys.modules)
"""
    code = "import sys; LOADED = set(sys.modules)" + code
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)
    assert not any(tmp_path.iterdir())


def test_every_public_name_is_documented_and_no_other_is_offered():
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    methods = [name for name in dir(citewell.Library) if not name.startswith("_")]
    assert [name for name in [*citewell.__all__, *methods] if f"`{name}" not in manual] == []
    assert dir(citewell) == sorted(citewell.__all__) and not hasattr(citewell, "Engine")


def test_the_examples_in_the_manual_run_and_print_what_they_say(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CITEWELL_PRESET", "fast")
    manual = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    examples, names = re.findall(r"```python\n(.*?)```", manual, re.DOTALL), {}
    assert examples
    for example in examples:
        exec(example, names)
        printed = capsys.readouterr().out
        assert all(shown in printed for shown in re.findall(r"print\(.*  # (.*)", example))
    names["library"].close()


def test_a_named_library_is_made_only_when_asked_and_starts_empty(tmp_path):
    with pytest.raises(citewell.CitewellError, match="no library"):
        citewell.open_library(tmp_path / "new")
    with citewell.open_library(tmp_path / "new", create=True, **QUICK) as library:
        assert len(library) == 0 and library.ask(SPEED_UP).status == "no_match"


def test_adding_to_the_default_library_replaces_the_starter_corpus(library, tmp_path):
    record = {"id": "otter", "title": "Otters", "abstract": "Sea otters hold hands as they sleep."}
    (tmp_path / "a.json").write_text(json.dumps([record]))
    assert library.get(OPPO).model_written
    assert library.add(tmp_path / "a.json").added == len(library) == 1
    assert library.search("marine mammals", mode="dense") == [library.get("otter")]
    assert library.get(OPPO) is None


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda library: library.ask(" "), "empty"),
        (lambda library: library.ask("x", history=SPEED_UP), "list"),
        (lambda library: library.search("x", k=0), "k is 0"),
        (lambda library: library.add(["a.bib"]), "each file"),
        (lambda library: library.as_chain().invoke({"query": "x"}), "no question"),
        (lambda library: citewell.open_library(lmm="none"), "Did you mean llm"),
    ],
)
def test_wrong_use_is_explained(library, call, cause):
    with pytest.raises(citewell.UsageError, match=cause):
        call(library)


def test_asking_is_never_traced(library, monkeypatch):
    traced, finder = [], Engine.finder
    monkeypatch.setattr("langsmith.utils.get_env_var", lambda name, *_, **__: "true")
    assert tracing_is_enabled()

    def watch(engine):
        traced.append(tracing_is_enabled())
        return finder(engine)

    monkeypatch.setattr(Engine, "finder", watch)
    monkeypatch.setattr("langchain_core.tracers.langchain.get_client", pytest.fail)
    library.ask("thanks", history=["hello"])
    assert traced and not any(traced)


def test_the_chain_follows_a_model_and_reports_its_retrieval(library):
    class Queries(BaseCallbackHandler):
        seen = ()

        def on_retriever_start(self, serialized, query, **_):
            self.seen += (query,)

    rewrite = ChatPromptTemplate([("user", "{topic}")]) | FakeListChatModel(responses=[SPEED_UP])
    chain, queries = rewrite | library.as_chain() | (lambda answer: answer.text), Queries()
    assert "2.8" in chain.invoke({"topic": "speed"}, {"callbacks": [queries]})
    assert len(queries.seen) == 1
    assert "".join(chain.stream({"topic": "speed"})) == chain.invoke({"topic": "speed"})


def test_the_chain_batches_and_streams_asynchronously(library):
    async def streamed():
        return [answer async for answer in chain.astream(follow_up)]

    chain, follow_up = library.as_chain(), {"question": FOLLOW_UP, "history": [SPEED_UP]}
    prompt = ChatPromptTemplate([("user", SPEED_UP), ("ai", "Much."), ("user", FOLLOW_UP)])
    first, second = chain.batch([follow_up, prompt.invoke({})])
    assert first.text == second.text == asyncio.run(chain.ainvoke(follow_up)).text
    assert ["2.1" in answer.text for answer in asyncio.run(streamed())] == [True, True]


@pytest.mark.anyio
class TestRetriever(RetrieversIntegrationTests):
    retriever_query_example = "safety alignment of language models"

    @pytest.fixture(autouse=True)
    def _open(self, library):
        self.library = library

    @pytest.fixture
    def anyio_backend(self):
        return "asyncio"

    @property
    def retriever_constructor(self):
        return self.library.as_retriever

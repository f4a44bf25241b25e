from types import SimpleNamespace

import pytest

from evals.question_file import Question
from evals.report import build_report
from evals.runner import run_questions
from rag.answer import Answer, Sentence, cite
from rag.errors import CitewellError
from rag.library import Library
from rag.settings import load_settings
from tests.evals.helpers import MOTH, PAPERS, TIDE

TRUE = "TideNet lowers the forecast error by 23.5%."
FALSE = "MothCount recognises 999 species."


class ScriptedEngine:
    """Its LLM writes one true sentence and one false one, and its checker knows which."""

    using_starter = False

    def __init__(self, library):
        self.library = library
        self.verifier = SimpleNamespace(verify=self._verify, load=lambda progress: None)
        self.conversations = []

    def _verify(self, text, papers):
        return Sentence(text, "supported", (cite(TIDE, 1, 0, 9),)) if text == TRUE else None

    def warm_up(self):
        pass

    def llm(self):
        return SimpleNamespace(name="scripted", prepare=lambda progress: None)

    def replay(self, history):
        return history

    def search(self, query, *, k, conversation):
        self.conversations.append(conversation)
        return SimpleNamespace(papers=[TIDE, MOTH])

    def ask(self, question, *, conversation):
        self.conversations.append(conversation)
        checked = [self.verifier.verify(TRUE, [TIDE]), self.verifier.verify(FALSE, [MOTH])]
        sentences = tuple(sentence for sentence in checked if sentence)
        return Answer(question=question, status="answered", sentences=sentences, papers=PAPERS)


@pytest.fixture
def engine(tmp_path):
    with Library.open(tmp_path / "library", load_settings(), create=True) as library:
        library.add(PAPERS, index=False)
        yield ScriptedEngine(library)


def test_one_generation_gives_the_checked_and_the_unchecked_answer(engine):
    verifier = engine.verifier
    question = Question(id="q", question="?", gold=("tide",), history=("before",))
    run = run_questions(engine, [question], name="test")

    checked, unchecked = (run.results[system]["q"].answer for system in ("citewell", "unchecked"))
    assert checked["text"] == f"{TRUE} [1]"
    assert unchecked["text"] == f"{TRUE} (unverified) [1] {FALSE} (unverified) [2]"
    assert "412" in unchecked["sentences"][1]["citations"][0]["quote"]
    assert engine.conversations == [("before",), ("before",)]
    assert engine.verifier is verifier


def test_missing_gold_is_reported_and_counts_as_a_miss(engine):
    questions = [Question(id=gold, question="?", gold=(gold,)) for gold in ("tide", "lost")]
    run = run_questions(engine, questions, name="test", retrieval_only=True)
    assert run.missing_gold == {"lost": "not in the library"}
    assert build_report(run).summaries["citewell"].overall["recall@5"].value == 0.5
    assert run.results["citewell"]["tide"].answer is None


def test_the_wrong_library_is_refused_before_anything_is_asked(engine):
    with pytest.raises(CitewellError, match="--library"):
        run_questions(engine, [Question(id="q", question="?", gold=("lost",))], name="test")
    assert engine.conversations == []

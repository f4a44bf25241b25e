"""A run: all that each system returned for each question. Every score derives from it."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from evals.question_file import Question
from evals.scoring import AnswerJson, faults
from rag.errors import CitewellError, UsageError

FORMAT = 1
CITEWELL = "citewell"
UNCHECKED = "unchecked"
"""The system that shows all that citewell's LLM wrote, as if there were no checker."""


@dataclass(frozen=True)
class Judgement:
    """What a judge made of one sentence and of each of its citations."""

    sentence: str
    supported: bool
    citations_needed: tuple[bool, ...]


@dataclass(frozen=True, kw_only=True)
class Result:
    """One system's reply to one question. None stands for a step that was not run."""

    ranking: tuple[str, ...] | None = None
    search_seconds: float | None = None
    answer: AnswerJson | None = None
    judgements: tuple[Judgement, ...] | None = None


@dataclass(frozen=True, kw_only=True)
class Run:
    name: str
    library: str
    paper_count: int
    llm: str
    embedder: str
    judge: str | None = None
    warnings: tuple[str, ...] = ()
    missing_gold: dict[str, str] = field(default_factory=dict)
    questions: tuple[Question, ...]
    results: dict[str, dict[str, Result]]
    """By system, then by question id."""
    titles: dict[str, str] = field(default_factory=dict)
    gold_abstracts: dict[str, str] = field(default_factory=dict)
    model_written: tuple[str, ...] = ()
    """Ids of the gold papers whose text is a model's summary."""

    @property
    def heading(self) -> str:
        judge = f", judged by {self.judge}" if self.judge else ""
        return (
            f"{self.name}: {len(self.questions):,} questions on {self.paper_count:,} papers "
            f"({self.library}), LLM {self.llm}{judge}"
        )


def load_run(path: Path) -> Run:
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] != FORMAT:
            raise UsageError(f"{path} was saved by another version of citewell. Run it again.")
        run = TypeAdapter(Run).validate_python(saved)
        for question in run.questions:
            if answer := run.results[CITEWELL].get(question.id, Result()).answer:
                faults(question, answer)  # Fails on an answer of the wrong shape.
    except OSError as error:
        raise CitewellError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise UsageError(f"{path} is not a saved run. Make one with `eval --save`.") from None
    return run

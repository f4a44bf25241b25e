"""Puts questions to an engine and to baselines, and records all that comes back."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from evals.baselines import DEPTH, Baseline, open_baseline
from evals.question_file import Question, find_gold
from evals.run import CITEWELL, UNCHECKED, Result, Run
from evals.scoring import AnswerJson
from rag.answer import Answer, Sentence
from rag.errors import CitewellError, UsageError
from rag.paper import Paper
from rag.progress import Progress, silent

if TYPE_CHECKING:
    from rag.engine import Engine

Written = list[tuple[str, tuple[Paper, ...]]]
"""Sentences by the LLM, each with the papers that it was checked against."""


def run_questions(
    engine: "Engine",
    questions: Sequence[Question],
    *,
    name: str,
    retrieval_only: bool = False,
    baselines: Sequence[str] = (),
    progress: Progress = silent,
) -> Run:
    library = engine.library
    where = "the starter corpus" if engine.using_starter else str(library.folder)
    questions, missing = find_gold(questions, library)
    gold = {paper for question in questions for paper in question.gold}
    if gold and gold <= missing.keys():
        raise CitewellError(
            f"No gold paper of {name} is in {where}. Name their library with --library; "
            "`citewell list` shows its ids."
        )
    if retrieval_only and not gold:
        raise UsageError(f"{name} has no gold papers to retrieve. Leave out --retrieval-only.")
    asked = [question for question in questions if question.gold or not retrieval_only]
    llm = None if retrieval_only else engine.llm()
    if llm:
        engine.verifier.load(progress)
        llm.prepare(progress)
    engine.warm_up()

    results = _run_citewell(engine, asked, retrieval_only, progress)
    for system in dict.fromkeys(baselines):
        baseline = open_baseline(system, engine, progress)
        results[system] = {
            question.id: _run_baseline(baseline, question, retrieval_only)
            for question in _reported(asked, system, progress)
        }

    warnings = [f"Gold paper {key}: {why}. It counts as a miss." for key, why in missing.items()]
    if pending := library.pending():
        warnings.append(f"{pending:,} papers have no vectors yet. `citewell add` finishes them.")
    if llm and UNCHECKED not in results:
        warnings.append(f"{llm.name} wrote nothing: these are the scores of quoted answers.")
    ranked = {paper for result in results[CITEWELL].values() for paper in result.ranking or ()}
    papers = library.get_many(sorted(gold | ranked))
    return Run(
        name=name,
        library=where,
        paper_count=len(library),
        llm=llm.name if llm else "none",
        embedder=library.embedder.name,
        warnings=tuple(warnings),
        missing_gold=missing,
        questions=tuple(asked),
        results=results,
        titles={paper.id: paper.title for paper in papers},
        gold_abstracts={paper.id: paper.abstract for paper in papers if paper.id in gold},
        model_written=tuple(p.id for p in papers if p.id in gold and p.model_written),
    )


def _run_citewell(
    engine: "Engine", questions: Sequence[Question], retrieval_only: bool, progress: Progress
) -> dict[str, dict[str, Result]]:
    checked: dict[str, Result] = {}
    unchecked: dict[str, Result] = {}
    llm_wrote = False
    for question in _reported(questions, CITEWELL, progress):
        conversation = engine.replay(question.history)
        result = Result()
        if not retrieval_only:
            with _recording(engine) as written:
                answer = engine.ask(question.question, conversation=conversation)
            llm_wrote = llm_wrote or bool(written)
            result = Result(answer=answer.to_json())
            unchecked[question.id] = Result(answer=_without_checker(answer, written))
        if question.gold:
            started = time.perf_counter()
            found = engine.search(question.question, k=DEPTH, conversation=conversation)
            ranking = tuple(paper.id for paper in found.papers)
            result = replace(result, ranking=ranking, search_seconds=_since(started))
        checked[question.id] = result
    return {CITEWELL: checked} | ({UNCHECKED: unchecked} if llm_wrote else {})


def _run_baseline(baseline: Baseline, question: Question, retrieval_only: bool) -> Result:
    # A baseline keeps no conversation, so it is given the earlier messages as part of the query.
    query = " ".join([*question.history, question.question])
    answer = baseline.answer(query).to_json() if baseline.answer and not retrieval_only else None
    if not question.gold:
        return Result(answer=answer)
    started = time.perf_counter()
    ranking = tuple(baseline.rank(query))
    return Result(ranking=ranking, search_seconds=_since(started), answer=answer)


class _Recorder:
    """Stands in for a verifier, and notes each sentence on its way in."""

    def __init__(self, verifier: Any) -> None:
        self._verifier = verifier
        self.written: Written = []

    def verify(self, text: str, papers: Sequence[Paper]) -> Sentence | None:
        self.written.append((text, tuple(papers)))
        verify: Callable[[str, Sequence[Paper]], Sentence | None] = self._verifier.verify
        return verify(text, papers)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._verifier, name)


@contextmanager
def _recording(engine: "Engine") -> Iterator[Written]:
    verifier = engine.verifier
    recorder: Any = _Recorder(verifier)
    engine.verifier = recorder
    try:
        yield recorder.written
    finally:
        engine.verifier = verifier


def _without_checker(answer: Answer, written: Written) -> AnswerJson:
    if written:
        from rag.answering.verify import attach_spans

        papers = tuple(dict.fromkeys([*answer.papers, *(p for _, some in written for p in some)]))
        numbers = {paper.id: n for n, paper in enumerate(papers, 1)}
        sentences = tuple(
            replace(s, citations=tuple(replace(c, n=numbers[c.paper_id]) for c in s.citations))
            for s in (attach_spans(text, some) for text, some in dict.fromkeys(written))
        )
        answer = replace(answer, sentences=sentences, papers=papers, notices=())
    return {key: value for key, value in answer.to_json().items() if key != "seconds"}


def _reported(questions: Sequence[Question], system: str, progress: Progress) -> Iterator[Question]:
    for done, question in enumerate(questions):
        progress(f"Asking {system}", done, len(questions))
        yield question
    progress(f"Asking {system}", len(questions), len(questions))


def _since(started: float) -> float:
    return round(time.perf_counter() - started, 4)

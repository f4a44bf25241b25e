"""The jobs that the speed benchmark times, each in a process of its own.

    python -m evals.speed_probes NAME JOB_AS_JSON

A probe prints its measures as JSON on its last line. Imports are part of what is timed, so
they stay inside the probes.
"""

import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING

from rag.errors import CitewellError
from rag.privacy import disable_telemetry

if TYPE_CHECKING:
    from rag.engine import Engine

Measures = dict[str, float]


@dataclass(frozen=True, kw_only=True)
class Job:
    started: float
    """When the parent started this process, in seconds since the epoch."""
    papers: str
    index: str
    llm: str
    questions: list[str]
    query: str

    def elapsed(self) -> float:
        return time.time() - self.started


def _engine(job: Job) -> "Engine":
    from rag.engine import Engine
    from rag.settings import load_settings

    return Engine(load_settings(library=job.index, llm=job.llm), create=True)


def prepare(job: Job) -> Measures:
    """Makes ready every model that a first question needs."""
    from rag.engine import Engine
    from rag.settings import load_settings

    engine = Engine.on_starter(load_settings(llm=job.llm))
    engine.warm_up()
    if llm := engine.llm():
        engine.verifier.load()
        llm.prepare()
    return {"prepare": job.elapsed()}


def first_answer(job: Job) -> Measures:
    _add_and_ask(_engine(job), job)
    return {"first-answer": job.elapsed()}


def first_answer_served(job: Job) -> Measures:
    """As after an upload: the server has loaded its models, and has read none of the papers."""
    engine = _engine(job)
    engine.warm_up()
    started = time.perf_counter()
    _add_and_ask(engine, job)
    return {"first-answer-served": time.perf_counter() - started}


def _add_and_ask(engine: "Engine", job: Job) -> None:
    engine.add([Path(job.papers)], index=False)
    engine.index_in_background()
    for question in job.questions:
        answer = engine.ask(question, llm="none")
        if any(sentence.citations for sentence in answer.sentences):
            return
    raise CitewellError("No question got a cited answer. Use more --questions.")


def index(job: Job) -> Measures:
    _engine(job).add([Path(job.papers)])
    return {"index": job.elapsed()}


def serve(job: Job) -> Measures:
    disable_telemetry()
    import gradio  # noqa: F401  (A server holds the page's libraries in memory too.)

    from rag.answer import Checked, Draft, Evidence

    engine = _engine(job)
    engine.warm_up()
    if llm := engine.llm():
        engine.verifier.load()
        llm.prepare()
    evidence, written = [], []
    for question in job.questions:
        started, llm_wrote = time.perf_counter(), False
        for event in engine.stream(question):
            if isinstance(event, Evidence):
                evidence.append(time.perf_counter() - started)
            llm_wrote = llm_wrote or isinstance(event, Draft | Checked)
        # A refusal never reaches the LLM, and would flatter the median.
        if llm_wrote:
            written.append(time.perf_counter() - started)
    if llm and not written:
        raise CitewellError("The LLM wrote no answer. Use more --questions.")
    answers = {"answer": median(written), "answers_written": len(written)} if written else {}
    return {"evidence": median(evidence)} | answers


def tutorial_index(job: Job) -> Measures:
    from evals import tutorial
    from evals.question_file import read_json_lines

    papers = [paper for _, paper in read_json_lines(Path(job.papers))]
    chunks = tutorial.Index(Path(job.index))
    chunks.fill({paper["id"]: f"{paper['title']}\n{paper['abstract']}" for paper in papers})
    indexed = job.elapsed()
    # Its first passages count as its first answer: the LLM's time is not held against it.
    chunks.retrieve(job.questions[0])
    return {"index": indexed, "first-answer": job.elapsed()}


def tutorial_search(job: Job) -> Measures:
    from evals import tutorial

    tutorial.Index(Path(job.index)).retrieve(job.query)
    return {}


def tutorial_serve(job: Job) -> Measures:
    from evals import tutorial

    chunks = tutorial.Index(Path(job.index))
    writer = tutorial.Writer(tutorial.llm_name(job.llm))
    seconds = []
    for question in job.questions:
        started = time.perf_counter()
        writer.write(question, chunks.retrieve(question))
        seconds.append(time.perf_counter() - started)
    return {"evidence": median(seconds), "answer": median(seconds), "answers_written": len(seconds)}


PROBES: dict[str, Callable[[Job], Measures]] = {
    probe.__name__: probe
    for probe in (
        prepare,
        first_answer,
        first_answer_served,
        index,
        serve,
        tutorial_index,
        tutorial_search,
        tutorial_serve,
    )
}

if __name__ == "__main__":
    try:
        print(json.dumps(PROBES[sys.argv[1]](Job(**json.loads(sys.argv[2])))), flush=True)
    except CitewellError as error:
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # Without waiting for the indexing that first_answer leaves running.

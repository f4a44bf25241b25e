"""`citewell eval`: score a file of questions or a public benchmark."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evals.baselines import BASELINES
from evals.benchmarks import BENCHMARKS, benchmark_engine, benchmark_questions
from evals.judge import DEFAULT_JUDGE, judge_run, load_judge
from evals.question_file import STARTER_QUESTIONS, Question, read_questions, sample
from evals.run import load_run
from rag.errors import CitewellError, UsageError
from rag.progress import Progress
from rag.settings import Settings
from ui.cli.options import LIBRARY, LLM, json_option, with_settings
from ui.cli.output import progress_bars, show, show_json, warn

if TYPE_CHECKING:
    from rag.engine import Engine

_PATH = click.Path(path_type=Path)
_WARNINGS_SHOWN = 10


@click.command("eval")
@click.argument("path", metavar="[QUESTIONS.jsonl]", type=_PATH, required=False)
@click.option(
    "--benchmark",
    type=click.Choice(list(BENCHMARKS)),
    help="Run a public set. The argument is then the data folder.",
)
@click.option("--retrieval-only", is_flag=True, help="Score the search, and ask nothing.")
@click.option(
    "--sample", "size", type=click.IntRange(1), metavar="N", help="Only N questions, of all kinds."
)
@click.option(
    "--baseline",
    "baselines",
    type=click.Choice(BASELINES),
    multiple=True,
    help="Also run this system. May be repeated.",
)
@click.option(
    "--judge",
    is_flag=False,
    flag_value=DEFAULT_JUDGE,
    metavar="[MODEL]",
    help=f"Have a model judge each citation. Default: {DEFAULT_JUDGE}.",
)
@click.option("--save", type=_PATH, metavar="RUN.json", help="Save the run, with every answer.")
@click.option("--load", type=_PATH, metavar="RUN.json", help="Report on a saved run; ask nothing.")
@click.option("--compare", type=_PATH, metavar="RUN.json", help="Compare with a saved run.")
@click.option("--html", type=_PATH, metavar="FILE", help="Write a report with plots and failures.")
@click.option(
    "--fail-under",
    metavar="METRIC=VALUE",
    multiple=True,
    help="Exit with status 1 below this, as in correct=0.8. May be repeated.",
)
@json_option
@with_settings(*LIBRARY, *LLM)
def eval_command(
    *,
    settings: Settings,
    path: Path | None,
    benchmark: str | None,
    retrieval_only: bool,
    size: int | None,
    baselines: Sequence[str],
    judge: str | None,
    save: Path | None,
    load: Path | None,
    compare: Path | None,
    html: Path | None,
    fail_under: Sequence[str],
    as_json: bool,
) -> None:
    """Score a file of questions; with none, the starter corpus's own."""
    from evals.html_report import report_html
    from evals.report import build_report, parse_floor, shared_ids, shortfalls
    from evals.tables import report_text

    # All that can be refused is refused before the slow part.
    floors = [parse_floor(text) for text in fail_under]
    earlier = load_run(compare) if compare else None
    _check_output(save, inputs=[path, html])
    _check_output(html, inputs=[path, load, compare])
    if load and (path or benchmark or retrieval_only or size or baselines):
        raise UsageError("--load asks nothing again. Leave out the options that choose questions.")
    retrieval_only = retrieval_only or bool(benchmark and BENCHMARKS[benchmark].retrieval_only)
    if judge and retrieval_only:
        raise UsageError("A run of retrieval alone has no answers to judge. Leave out --judge.")

    with progress_bars() as progress:
        if load:
            run = load_run(load)
        else:
            questions = sample(_questions(path, benchmark), size)
            if earlier:
                shared_ids(questions, earlier)
            from evals.runner import run_questions

            run = run_questions(
                _engine(settings, path, benchmark, progress),
                questions,
                name=benchmark or (path or STARTER_QUESTIONS).name,
                retrieval_only=retrieval_only,
                baselines=baselines,
                progress=progress,
            )
        if judge:
            if save and not load:  # The answers outlive a judge that fails.
                _write(save, json.dumps(build_report(run).to_json()))
            run = judge_run(run, load_judge(judge, progress), name=judge, progress=progress)

    report = build_report(run, earlier)
    if save:
        _write(save, json.dumps(report.to_json()))
    if as_json:
        show_json(report.to_json())
    else:
        show(report_text(report))
    if html:
        _write(html, report_html(report))
    for warning in run.warnings[-_WARNINGS_SHOWN:]:
        warn(warning)
    if len(run.warnings) > _WARNINGS_SHOWN:
        warn(f"{len(run.warnings) - _WARNINGS_SHOWN} more warnings are in --json and --html.")
    if short := shortfalls(report, floors):
        raise CitewellError(f"{'; '.join(short)}. --html shows each failure.")


def _questions(path: Path | None, benchmark: str | None) -> list[Question]:
    if not benchmark:
        return read_questions(path or STARTER_QUESTIONS)
    if not path:
        raise UsageError(f"Name the data folder: citewell eval DATA --benchmark {benchmark}.")
    return benchmark_questions(BENCHMARKS[benchmark], path)


def _engine(
    settings: Settings, path: Path | None, benchmark: str | None, progress: Progress
) -> "Engine":
    from rag.engine import Engine

    if benchmark and path:
        return benchmark_engine(BENCHMARKS[benchmark], path, settings, progress)
    if path is None and settings.library is None:
        return Engine.on_starter(settings, progress=progress)
    return Engine(settings, progress=progress)


def _check_output(path: Path | None, *, inputs: Sequence[Path | None]) -> None:
    if path is None:
        return
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"Cannot write {path}. Name a file in a folder that exists.")
    if any(other and other.resolve() == path.resolve() for other in inputs):
        raise UsageError(f"{path} is named twice and would be overwritten. Choose another name.")


def _write(path: Path, text: str) -> None:
    partial = path.with_name(path.name + ".partial")
    try:
        partial.write_text(text, encoding="utf-8")
        partial.replace(path)
    except OSError as error:
        raise CitewellError(f"Cannot write {path}: {error.strerror}. Choose another.") from None

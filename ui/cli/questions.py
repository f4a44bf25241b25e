"""`citewell search` and `citewell ask`."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import click

from rag.answer import Answer, Done, Event, Evidence
from rag.engine import Engine
from rag.errors import UsageError
from rag.models.llm import open_llm
from rag.paper import Filters
from rag.retrieval.finder import MAX_RESULTS
from rag.retrieval.search import Mode, SearchResult
from rag.retrieval.understand import checked_question
from rag.settings import Settings
from ui.cli.batch import BatchItem, read_batch
from ui.cli.options import LIBRARY, LLM, json_option, with_filters, with_settings
from ui.cli.output import paper_line, progress_bars, show, show_json, warn

_batch_option = click.option(
    "--batch",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="JSON Lines with id, question and, optionally, history. Prints one JSON result a line.",
)


@click.command("search")
@click.argument("query", nargs=-1)
@click.option("-k", type=click.IntRange(1, MAX_RESULTS), default=10, help="How many papers.")
@click.option(
    "--mode",
    type=click.Choice(["hybrid", "dense", "keyword"]),
    default="hybrid",
    help="Both indexes, Chroma alone, or BM25 alone.",
)
@_batch_option
@json_option
@with_filters
@with_settings(*LIBRARY)
def search_command(
    query: tuple[str, ...],
    k: int,
    mode: Mode,
    batch: Path | None,
    as_json: bool,
    filters: Filters,
    settings: Settings,
) -> None:
    """Rank papers for QUERY."""
    items = _items(query, batch)
    with _engine(settings) as engine:
        for item in items:
            conversation = engine.replay(item.history, filters)
            result = engine.search(
                item.question, k=k, mode=mode, filters=filters, conversation=conversation
            )
            if batch or as_json:
                show_json(({"id": item.id} if batch else {}) | result.to_json())
            else:
                _show_hits(result)


@click.command("ask")
@click.argument("question", nargs=-1)
@_batch_option
@json_option
@with_filters
@with_settings(*LIBRARY, *LLM)
def ask_command(
    question: tuple[str, ...],
    batch: Path | None,
    as_json: bool,
    filters: Filters,
    settings: Settings,
) -> None:
    """Answer QUESTION from the abstracts, with citations."""
    items = _items(question, batch)
    open_llm(settings)  # A wrong --llm is refused before any work.
    with _engine(settings) as engine:
        for item in items:
            options = {"conversation": engine.replay(item.history, filters), "filters": filters}
            if batch or as_json:
                answer = engine.ask(item.question, **options)
                show_json(({"id": item.id} if batch else {}) | answer.to_json())
            else:
                _show_events(engine.stream(item.question, **options))


def _items(words: tuple[str, ...], batch: Path | None) -> list[BatchItem]:
    if batch and words:
        raise UsageError("Give a question or --batch, not both.")
    return read_batch(batch) if batch else [BatchItem(None, checked_question(" ".join(words)), ())]


@contextmanager
def _engine(settings: Settings) -> Iterator[Engine]:
    with progress_bars() as progress, closing(Engine(settings, progress=progress)) as engine:
        if engine.using_starter:
            warn("Using the starter corpus. Add your own papers with `citewell add FILE`.")
        yield engine


def _show_hits(result: SearchResult) -> None:
    for notice in result.notices:
        warn(f"Note: {notice}")
    for place, paper in enumerate(result.papers, 1):
        show(f"{place:>2}. {paper_line(paper)}\n    {paper.url or paper.id}")
    if not result.hits:
        warn("No paper matches.")


def _show_events(events: Iterable[Event]) -> None:
    """The quotes at once, and the LLM's answer when it has been checked."""
    quoted = ""
    for event in events:
        if isinstance(event, Evidence):
            quoted = event.answer.text
            show(quoted)
        elif isinstance(event, Done):
            if event.answer.text != quoted:
                writer = event.answer.llm
                heading = "In short" if writer == "none" else f"Written by {writer}, and checked"
                show(f"\n{heading}:\n{event.answer.text}")
            _show_sources(event.answer)


def _show_sources(answer: Answer) -> None:
    if answer.papers or answer.notices:
        show()
    for n, paper in enumerate(answer.papers, 1):
        show(f"[{n}] {paper_line(paper)} {paper.url or ''}".rstrip())
    for notice in answer.notices:
        show(f"Note: {notice}")

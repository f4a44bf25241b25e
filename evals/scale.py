"""How the library behaves as it grows.

python -m evals.scale compare SMALL LARGE QUESTIONS.jsonl
python -m evals.scale synthetic 1000000 --keep DIR
python -m evals.scale searches DIR
"""

import json
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click
import psutil

from evals.synthetic import WordHashEmbedder, synthetic_papers
from rag.errors import CitewellError
from rag.library import Library
from rag.library.vectors import Vectors
from rag.paper import Filters
from rag.retrieval.finder import Finder
from rag.settings import Settings, load_settings

K = 10
_EXACT_QUERIES = 10
_QUERY_WORDS = 8


def compare(small: Settings, large: Settings, questions: Sequence[str]) -> dict[str, Any]:
    """The engine's whole search on two libraries. They take turns, so that noise hits both."""
    from rag.engine import Engine

    engines = [Engine(small), Engine(large)]
    for engine in engines:
        if engine.using_starter or engine.library.needs_index():
            folder = engine.settings.library_folder
            raise CitewellError(f"{folder} is empty or not fully indexed. Run `citewell reindex`.")
    filters = [_filters(engine.library) for engine in engines]
    searches: dict[str, dict[str, Any]] = {}
    for label in [label for label in filters[0] if label in filters[1]]:
        pairs = [partial(e.search, filters=f[label]) for e, f in zip(engines, filters, strict=True)]
        times = [
            [_seconds(search, text) for search in pairs] for text in (*questions[:1], *questions)
        ]
        first, second = (statistics.median(column) for column in zip(*times[1:], strict=True))
        searches[label] = {
            "papers": [e.library.count(f[label]) for e, f in zip(engines, filters, strict=True)],
            "median_ms": [_ms(first), _ms(second)],
            "ratio": round(second / first, 2),
        }
        library = engines[1].library
        vectors = [library.embedder.embed_query(text) for text in questions]
        searches[label]["large"] = against_exact(library, vectors, filters[1][label])
    return {"questions": len(questions), "searches": searches}


def refuse_existing(folder: Path) -> None:
    if Library.exists(folder):
        raise CitewellError(f"{folder} already holds a library. Name a new folder.")


def synthetic(settings: Settings, papers: int, queries: int, dimensions: int) -> dict[str, Any]:
    """Builds a library in `settings.library`, and measures it without any model."""
    embedder = WordHashEmbedder(dimensions)
    folder = settings.library_folder
    refuse_existing(folder)
    build: dict[str, dict[str, float]] = {}
    with Library.open(folder, settings, create=True, embedder=embedder) as library:
        with _measured(build, "store_and_keyword_index"):
            library.add(synthetic_papers(papers), index=False)
        with _measured(build, "vectors"):
            library.index(*_stopping_before_chroma())
        with _measured(build, "chroma"):
            library.index()
        build["vectors"]["embedder_seconds"] = round(embedder.seconds, 1)
    return {"stages": build} | synthetic_searches(settings, queries, dimensions)


def synthetic_searches(settings: Settings, queries: int, dimensions: int) -> dict[str, Any]:
    """Size and query time of a library that `synthetic` built."""
    embedder, folder = WordHashEmbedder(dimensions), settings.library_folder
    # Opening words of papers that are not in the library: on its topics, but no exact match.
    others = synthetic_papers(queries, seed=1)
    texts = [paper.abstract.lower().partition(".")[0] for paper in others]
    vectors = [embedder.embed_query(text) for text in texts]
    opening: dict[str, dict[str, float]] = {}
    with Library.open(folder, settings, embedder=embedder) as library:
        if not len(library) or library.needs_index():
            raise CitewellError(
                f"{folder} is not a whole synthetic library of {dimensions} dimensions. "
                "Build one with `synthetic --keep`."
            )
        with _measured(opening, "first_chroma_query"):
            library.dense_search(vectors[0], K)
        searches = {
            label: _searches(library, texts, vectors, filters)
            for label, filters in _filters(library).items()
        }
        info = library.info()
    store = sum(path.stat().st_size for path in folder.glob("library.sqlite*"))
    return {
        "data": "synthetic text and vectors",
        "papers": info["papers"],
        "vectors": info["chunks"],
        "dimensions": dimensions,
        "disk_mb": {"store": round(store / 1e6), "chroma": round((info["bytes"] - store) / 1e6)},
        **opening,
        "searches": searches,
    }


def against_exact(
    library: Library, vectors: Sequence[Vectors], filters: Filters
) -> dict[str, float]:
    """The share of the exact top K that `dense_search` finds, and what the exact scan costs."""
    shares, seconds = [], []
    for vector in vectors:
        start = time.perf_counter()
        exact = {id_ for id_, _ in library.dense_search(vector, K, filters, exact=True)}
        seconds.append(time.perf_counter() - start)
        found = {id_ for id_, _ in library.dense_search(vector, K, filters)}
        shares.append(len(exact & found) / len(exact))
    if library.chroma_problem or library.needs_index():
        raise CitewellError("Chroma did not serve the searches. See `citewell info`.")
    return {
        "exact_scan_ms": _ms(statistics.median(seconds)),
        f"recall_at_{K}": round(statistics.mean(shares), 3),
    }


def _searches(
    library: Library, texts: list[str], vectors: list[Vectors], filters: Filters
) -> dict[str, float]:
    def median(search: Callable[..., object], queries: Sequence[object]) -> float:
        return _ms(statistics.median(_seconds(search, query, K, filters) for query in queries))

    def hybrid(words: list[str], k: int, filters: Filters) -> None:
        Finder(library, None).search(" ".join(words), k=k, filters=filters)

    few, words = vectors[:_EXACT_QUERIES], [text.split()[:_QUERY_WORDS] for text in texts]
    return {
        "papers": library.count(filters),
        "keyword_ms": median(library.keyword_search, words),
        "hybrid_ms": median(hybrid, words),
        "dense_ms": median(library.dense_search, vectors),
        **against_exact(library, few, filters),
    }


def _filters(library: Library) -> dict[str, Filters]:
    """None, then a wide and a narrow one, as far as the library has the metadata."""
    found = {"unfiltered": Filters()}
    years = sorted(int(year) for year, n in library.values("year").items() for _ in range(n))
    if years:
        found["year"] = Filters(year_from=years[len(years) // 2])
    if venues := list(library.values("venue")):
        found["venue"] = Filters(venue=venues[0])
    if authors := list(library.values("author")):
        found["author"] = Filters(author=authors[0])
    return found


def _stopping_before_chroma() -> tuple[Callable[[str, int, int | None], None], threading.Event]:
    stop = threading.Event()

    def progress(stage: str, done: int, total: int | None) -> None:
        if done == total:
            stop.set()

    return progress, stop


@contextmanager
def _measured(stages: dict[str, dict[str, float]], name: str) -> Iterator[None]:
    process, finished = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not finished.wait(0.1):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    start, cpu = time.perf_counter(), time.process_time()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
    stages[name] = {
        "seconds": round(time.perf_counter() - start, 1),
        "cpu_seconds": round(time.process_time() - cpu, 1),
        "peak_memory_mb": round(max(*sizes, process.memory_info().rss) / 1e6),
    }
    click.echo(f"{name}: {stages[name]}", err=True)


def _seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def _ms(seconds: float) -> float:
    return round(seconds * 1000, 1)


def _print(measure: Callable[[], dict[str, Any]]) -> None:
    try:
        click.echo(json.dumps(measure(), indent=2))
    except CitewellError as error:
        raise click.ClickException(str(error)) from None


@click.group()
def main() -> None:
    """Measure the library at scale. CITEWELL_CHROMA_URL measures a Chroma server."""


@main.command("compare")
@click.argument("small", type=Path)
@click.argument("large", type=Path)
@click.argument("questions", type=Path)
@click.option("--queries", default=50, type=click.IntRange(1), show_default=True)
def compare_command(small: Path, large: Path, questions: Path, queries: int) -> None:
    """Median search time in LARGE over that in SMALL, and Chroma's recall in LARGE."""
    from evals.question_file import read_questions

    def measure() -> dict[str, Any]:
        texts = [item.question for item in read_questions(questions) if not item.history]
        spread = texts[:: max(len(texts) // queries, 1)][:queries]
        return compare(load_settings(library=small), load_settings(library=large), spread)

    _print(measure)


@main.command("synthetic")
@click.argument("papers", type=click.IntRange(1))
@click.option("--queries", default=50, type=click.IntRange(1), show_default=True)
@click.option("--dimensions", default=384, type=click.IntRange(2), show_default=True)
@click.option("--keep", type=Path, help="Build in this new folder, and leave the library there.")
def synthetic_command(papers: int, queries: int, dimensions: int, keep: Path | None) -> None:
    """Build time, size, memory and query time of a synthetic library."""
    with tempfile.TemporaryDirectory() as scratch:
        _print(
            lambda: synthetic(load_settings(library=keep or scratch), papers, queries, dimensions)
        )


@main.command("searches")
@click.argument("folder", type=Path)
@click.option("--queries", default=50, type=click.IntRange(1), show_default=True)
@click.option("--dimensions", default=384, type=click.IntRange(2), show_default=True)
def searches_command(folder: Path, queries: int, dimensions: int) -> None:
    """Query time alone, in a synthetic library that was kept."""
    _print(lambda: synthetic_searches(load_settings(library=folder), queries, dimensions))


if __name__ == "__main__":
    main()

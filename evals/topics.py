"""Counts and surveys of a topic, measured against the authors' keywords, hidden from the index.

Run `python -m evals.topics DATA_FOLDER`. With --fit it prints the rules for rag/explore/about.py.
"""

import hashlib
import itertools
import re
import sqlite3
import statistics
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import click
import numpy as np

from evals.benchmarks import BENCHMARKS, benchmark_engine
from evals.tables import aligned
from rag.answering.signals import Sensors
from rag.answering.turn import Request
from rag.errors import CitewellError
from rag.explore import about, respond
from rag.explore.mentions import Wanted, papers_mentioning
from rag.explore.showing import PAGE
from rag.library import Library, records
from rag.library.database import FILE_NAME, Database
from rag.paper import Filters, Paper
from rag.retrieval.finder import Finder
from rag.retrieval.terms import stems
from rag.retrieval.wording import keywords
from rag.settings import Settings, load_settings

TEST_TOPICS, TRAINING_TOPICS = 20, 40
_LEAST_LISTING = 8
_SIZES = range(15, 301)
_MOST_SHARED = 0.3
_DESCRIPTIONS = ("getting {} to work", "understanding {} in practice", "recent progress on {}")
_LEFT_OUT = {
    "phrase": (),
    "any order": ("phrase", "phrase_in_title"),
    "meaning": ("weakest", "phrase", "phrase_in_title"),
    "no vector": ("nearness", "company"),
}


@dataclass(frozen=True)
class Topic:
    name: str
    gold: frozenset[str]
    """The papers with a keyword that has all the words of the name, in any form."""


def choose_topics(papers: Iterable[Paper]) -> tuple[list[Topic], list[Topic]]:
    """The test topics and the training topics.

    A topic is a keyword that 8 or more papers list and that covers 15 to 300. They are taken in
    the order of their hashes, but for one that shares over 30% of the smaller set with another.
    """
    listing: dict[str, set[str]] = {}
    for paper in papers:
        for keyword in paper.keywords:
            listing.setdefault(" ".join(keyword.lower().split()), set()).add(paper.id)
    roots = {keyword: stems(keyword) for keyword in listing}
    common = [k for k, ids in listing.items() if len(ids) >= _LEAST_LISTING]
    chosen: list[Topic] = []
    for name in sorted(common, key=lambda name: hashlib.sha256(name.encode()).digest()):
        gold = frozenset(i for k, ids in listing.items() if roots[name] <= roots[k] for i in ids)
        shared = (len(gold & t.gold) / min(len(gold), len(t.gold)) for t in chosen)
        plain = re.fullmatch(r"[\w -]+", name)
        if plain and len(gold) in _SIZES and max(shared, default=0) <= _MOST_SHARED:
            chosen.append(Topic(name, gold))
    return chosen[:TEST_TOPICS], chosen[TEST_TOPICS:][:TRAINING_TOPICS]


@contextmanager
def without_keywords(folder: Path, settings: Settings) -> Iterator[Library]:
    """A copy of the library without keywords and areas. Its vectors never held them."""
    with tempfile.TemporaryDirectory() as scratch:
        with (
            closing(sqlite3.connect(folder / FILE_NAME)) as source,
            closing(sqlite3.connect(Path(scratch, FILE_NAME))) as copy,
        ):
            source.backup(copy)
        with closing(Database(Path(scratch))) as database, database.write() as connection:
            connection.execute("UPDATE papers SET keywords = '[]', area = NULL")
            records.rebuild_keywords(connection)
        with Library.open(Path(scratch), settings) as library:
            yield library


def scores(found: Sequence[str], gold: frozenset[str]) -> dict[str, float]:
    right = len(gold.intersection(found))
    return {
        "count error": abs(len(found) - len(gold)) / len(gold),
        "precision": right / len(found) if found else 0.0,
        "recall": right / len(gold),
        "F1": 2 * right / (len(found) + len(gold)),
    }


def found_by_each(topic: str, library: Library, sensors: Sensors) -> dict[str, list[str]]:
    """citewell's rows come from the questions as a user would type them."""

    def ask(question: str) -> tuple[list[str], list[str]]:
        outcome = respond(Request(question), Finder(library, None), sensors)
        listing = outcome.conversation.listing if outcome else None
        return (list(listing.shown), list(listing.waiting)) if listing else ([], [])

    counted, uncounted = ask(f"How many papers are about {topic}?")
    first, later = ask(f"What are the main approaches to {topic}?")
    words = keywords(topic)
    having = Counter(id_ for word in words for id_, _ in library.keyword_search([word], None))
    return {
        "citewell: count": counted + uncounted,
        "citewell: survey, all pages": first + later,
        "keywords: the phrase": list(papers_mentioning(Wanted((topic,)), library, Filters())),
        "keywords: the phrase, stemmed": [i for i, _ in library.keyword_search([topic], None)],
        "keywords: every word, stemmed": [i for i, count in having.items() if count == len(words)],
        "citewell: survey, first page": first,
        "BM25: first page": [id_ for id_, _ in library.keyword_search(words, PAGE["quotes"])],
    }


def report(topics: Sequence[Topic], library: Library, sensors: Sensors) -> str:
    found = [found_by_each(topic.name, library, sensors) for topic in topics]
    sizes = [["topic", "authors", "citewell", "phrase"]] + [
        [t.name, *(str(len(s)) for s in (t.gold, f["citewell: count"], f["keywords: the phrase"]))]
        for t, f in zip(topics, found, strict=True)
    ]
    rows = [["", "median count error", "precision", "recall", "F1"]]
    for way in found[0]:
        each = [scores(f[way], topic.gold) for topic, f in zip(topics, found, strict=True)]
        error = statistics.median(one["count error"] for one in each)
        means = [statistics.mean(one[name] for one in each) for name in rows[0][2:]]
        counts = "first page" not in way
        rows.append([way, f"{error:.0%}" if counts else "", *(f"{mean:.2f}" for mean in means)])
    return f"{aligned(sizes)}\n\nMeans over {len(topics)} topics\n{aligned(rows)}"


def fit(topics: Sequence[Topic], library: Library) -> dict[str, about.Rule]:
    """The rule for descriptions learns from the topics wrapped in words that papers lack."""
    plain = [about.weigh(topic.name, library, Filters()) for topic in topics]
    wrapped = [
        about.weigh(wording.format(topic.name), library, Filters())
        for topic, wording in zip(topics, itertools.cycle(_DESCRIPTIONS))
    ]
    return {
        name: _fitted(topics, wrapped if name == "meaning" else plain, left_out)
        for name, left_out in _LEFT_OUT.items()
    }


def _fitted(
    topics: Sequence[Topic], weighed: list[about.Weighed], left_out: tuple[str, ...]
) -> about.Rule:
    """The threshold is the one with the best mean F1."""
    from sklearn.linear_model import LogisticRegression

    truths = [np.array([i in t.gold for i in w.ids]) for t, w in zip(topics, weighed, strict=True)]
    signs = np.vstack([w.signs for w in weighed]) * [name not in left_out for name in about.SIGNS]
    # Small topics matter as much as large ones.
    weight = np.concatenate([np.full(len(t), 50 / t.sum()) for t in truths])
    model = LogisticRegression(C=10, solver="newton-cholesky")
    model.fit(signs, np.concatenate(truths), sample_weight=weight)
    weights, bias = tuple(model.coef_[0].round(2).tolist()), round(float(model.intercept_[0]), 2)

    def mean_f1(rule: about.Rule) -> float:
        counted = [(rule.margins(w.signs) >= 0) | about.titled(w.signs) for w in weighed]
        pairs = zip(counted, truths, strict=True)
        return float(np.mean([2 * (c & t).sum() / (c.sum() + t.sum()) for c, t in pairs]))

    return max((about.Rule(weights, bias, step / 50) for step in range(3, 30)), key=mean_f1)


@click.command()
@click.argument("data", type=Path)
@click.option("--library", "built", type=Path, help="An ICLR library that is built already.")
@click.option("--fit", "fitting", is_flag=True, help="Fit the rules on the training topics.")
def main(data: Path, built: Path | None, fitting: bool) -> None:
    """Measure the count and the survey on 20 topics, beside plain keyword matching."""
    try:
        settings = load_settings(library=built)
        with closing(benchmark_engine(BENCHMARKS["iclr"], data, settings)) as engine:
            test, training = choose_topics(engine.library.papers())
            if not training:
                raise CitewellError("Too few papers have keywords. Use the ICLR library.")
            with without_keywords(engine.library.folder, settings) as library:
                if fitting:
                    click.echo(repr(fit(training, library)))
                else:
                    click.echo(report(test, library, engine.sensors))
    except CitewellError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()

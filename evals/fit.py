"""Fits the weights that choose sentences and decide "not stated".

    python -m evals.fit ICLR_LIBRARY

It reads only evals/questions/iclr_train.jsonl, and rewrites rag/answering/weights.json.
"""

import json
import re
from contextlib import closing
from dataclasses import dataclass, replace
from importlib import resources
from pathlib import Path
from typing import Any

import click
import numpy as np

from evals.scoring import holds
from rag.answering.appraise import linear, softmax
from rag.answering.asking import Ask, asks
from rag.answering.select import name_for
from rag.answering.signals import Features, Signals, statement_features
from rag.conversation import Conversation
from rag.engine import Engine
from rag.paper import Filters, Paper
from rag.settings import load_settings
from rag.text.clean import clean_text

_SENTENCE_PENALTY = 3.0
_STATED_C = 0.15


@dataclass(frozen=True)
class Example:
    """A question put to its gold paper."""

    kind: str
    ask: Ask
    paper: Paper
    signals: Signals
    answers: tuple[bool, ...]


def examples(engine: Engine) -> list[Example]:
    lines = resources.files("evals").joinpath("questions/iclr_train.jsonl").read_text("utf-8")
    found = []
    for row in map(json.loads, lines.splitlines()):
        if row["kind"] in ("find_paper", "chinese") or not row["gold"]:
            continue
        focus = Conversation(focus=tuple(row["gold"]) if row["history"] else ())
        query = engine.finder().understand(row["question"], focus, Filters())
        for paper in engine.library.get_many(row["gold"]):
            mention = next((m for m in query.targets if paper.id in m.paper_ids), None)
            ask = asks(query, name_for(paper, mention))[-1]
            if ask.english and not ask.is_overview:
                signals = engine.sensors.signals(ask, paper, engine.library)
                texts = [paper.abstract[start:end] for start, end in signals.spans]
                found.append(Example(row["kind"], ask, paper, signals, _answers(row, texts)))
    return found + _mismatched(found, engine)


def _mismatched(found: list[Example], engine: Engine) -> list[Example]:
    """Questions for a figure or a name, put to the wrong paper.

    The written "not stated" questions are all near misses, and plain misses must be learnt too.
    """
    named = [e for e in found if not e.ask.described and name_for(e.paper) in e.ask.text]
    specific = [e for e in named if re.match("How m|Which|What(?! (?:is|does|do) )", e.ask.text)]
    extra = []
    for example, other in zip(specific, named[::-1], strict=False):
        if other.paper != example.paper and example.kind in ("fact_named", "not_stated"):
            text = example.ask.text.replace(name_for(example.paper), name_for(other.paper))
            ask = replace(example.ask, text=text, context="")
            signals = engine.sensors.signals(ask, other.paper, engine.library)
            extra.append(Example("not_stated", ask, other.paper, signals, ()))
    return extra


def _answers(row: dict[str, Any], sentences: list[str]) -> tuple[bool, ...]:
    """The sentences with the most required words; among those, the ones marked as evidence."""
    evidence = [clean_text(words).lower() for words in row["evidence"]]
    merits = [
        (
            sum(any(holds(text, word) for word in group) for group in row["must"]),
            any(words in text.lower() for words in evidence),
        )
        for text in sentences
    ]
    return tuple(merit == max(merits) and merit[0] > 0 for merit in merits)


def fit_sentences(train: list[Example]) -> Features:
    """A softmax over each abstract's sentences."""
    from scipy.optimize import minimize

    usable = [example for example in train if any(example.answers)]
    names = list(usable[0].signals.features[0])
    groups = [np.array([list(row.values()) for row in e.signals.features]) for e in usable]
    scale = np.concatenate([rows - rows.mean(axis=0) for rows in groups]).std(axis=0) + 1e-9

    def loss(weights: Any) -> tuple[float, Any]:
        total, slope = _SENTENCE_PENALTY * weights @ weights, 2 * _SENTENCE_PENALTY * weights
        for example, rows in zip(usable, groups, strict=True):
            chances = np.array(softmax(list(rows / scale @ weights)))
            right = chances * example.answers
            total -= np.log(right.sum())
            slope = slope + (chances - right / right.sum()) @ rows / scale
        return float(total), slope

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / scale
    return dict(zip(names, best.round(4).tolist(), strict=True))


def statement_rows(
    train: list[Example], sentence_weights: Features, engine: Engine
) -> tuple[list[Features], list[bool]]:
    rows, stated = [], []
    for e in train:
        if e.kind != "compare":
            chances = softmax([linear(sentence_weights, row) for row in e.signals.features])
            rows.append(statement_features(e.ask, e.paper, e.signals, chances, engine.library))
            stated.append(e.kind != "not_stated")
    return rows, stated


def fit_stated(rows: list[Features], stated: list[bool]) -> Features:
    from sklearn.linear_model import LogisticRegression

    table = np.array([list(row.values()) for row in rows])
    mean, scale = table.mean(axis=0), table.std(axis=0) + 1e-9
    model = LogisticRegression(C=_STATED_C).fit((table - mean) / scale, stated)
    weights = model.coef_[0] / scale
    fitted = dict(zip(rows[0], weights.round(4).tolist(), strict=True))
    return {"bias": round(float(model.intercept_[0] - weights @ mean), 4), **fitted}


@click.command(help="Fit on the training questions. LIBRARY holds the ICLR papers.")
@click.argument("library", type=click.Path(exists=True, path_type=Path))
def main(library: Path) -> None:
    with closing(Engine(load_settings(library=library))) as engine:
        train = examples(engine)
        sentence = fit_sentences(train)
        stated = fit_stated(*statement_rows(train, sentence, engine))
    target = Path(str(resources.files("rag.answering"))) / "weights.json"
    text = json.dumps({"sentence": sentence, "stated": stated}, indent=1)
    target.write_text(text + "\n", encoding="utf-8")
    click.echo(f"Fitted on {len(train)} examples. Wrote {target}.")


if __name__ == "__main__":
    main()

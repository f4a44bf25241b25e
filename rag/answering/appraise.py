"""Weighs the signals: which sentences of an abstract answer, and whether any does."""

import functools
import json
import math
from dataclasses import dataclass
from importlib import resources

import numpy as np

from rag.answering.asking import Ask
from rag.answering.roles import RESULT, has_figure, main_sentence, quotable_spans
from rag.answering.signals import Features, Sensors, lacks_setting, statement_features
from rag.library import Library
from rag.paper import Paper
from rag.retrieval.language import is_english
from rag.retrieval.terms import covered, term_weights
from rag.text.sentences import Span

# The reader leans towards "no answer", so a span that loses narrowly is still worth marking.
_KEY_FROM = -5.0


@dataclass(frozen=True)
class Appraisal:
    paper: Paper
    spans: tuple[Span, ...]
    chances: tuple[float, ...]
    """For each sentence, the chance that it is the one that answers."""
    stated: float | None = None
    """The chance that the abstract answers at all; None where that was not judged."""
    key: Span | None = None


@functools.cache
def fitted_weights() -> dict[str, Features]:
    """Fitted on the ICLR training questions by `python -m evals.fit`."""
    text = resources.files("rag.answering").joinpath("weights.json").read_text(encoding="utf-8")
    weights: dict[str, Features] = json.loads(text)
    return weights


def linear(weights: Features, features: Features) -> float:
    return weights.get("bias", 0.0) + sum(weights.get(k, 0.0) * v for k, v in features.items())


def softmax(scores: list[float]) -> list[float]:
    powers = np.exp(np.array(scores) - max(scores))
    return [float(chance) for chance in powers / powers.sum()]


def appraise(ask: Ask, paper: Paper, sensors: Sensors, library: Library) -> Appraisal:
    if ask.is_overview:
        return overview(paper)
    if not is_english(paper.abstract[:300]) or not (ask.english or ask.topic.isascii()):
        return _by_similarity(ask, paper, library)
    weights = fitted_weights()
    signals = sensors.signals(ask, paper, library)
    chances = softmax([linear(weights["sentence"], row) for row in signals.features])
    if lacks_setting(ask, paper):
        return Appraisal(paper, signals.spans, tuple(chances), stated=0.0)
    if not ask.english:
        return Appraisal(paper, signals.spans, tuple(chances))
    odds = linear(weights["stated"], statement_features(ask, paper, signals, chances, library))
    best = int(np.argmax(chances))
    key = signals.keys[best] if signals.features[best]["margin"] > _KEY_FROM else None
    return Appraisal(paper, signals.spans, tuple(chances), 1 / (1 + math.exp(-odds)), key)


def overview(paper: Paper) -> Appraisal:
    """What the paper proposes, how that works, and its chief result."""
    spans = quotable_spans(paper.abstract)
    texts = [paper.abstract[start:end] for start, end in spans]
    main = main_sentence(paper, texts)
    scores = [-9.0] * len(spans)
    results = [at for at in range(main + 1, len(texts)) if RESULT.search(texts[at])]
    if results:
        scores[max(results, key=lambda at: (has_figure(texts[at]), at > main + 2, -at))] = 0.0
    if main + 1 < len(spans):
        scores[main + 1] = 0.3
    scores[main] = 0.6
    return Appraisal(paper, tuple(spans), tuple(softmax(scores)))


def _by_similarity(ask: Ask, paper: Paper, library: Library) -> Appraisal:
    """For languages that the reading models do not know. It cannot tell "not stated"."""
    spans = quotable_spans(paper.abstract)
    texts = [paper.abstract[start:end] for start, end in spans]
    nearness = library.embedder.embed_documents(texts) @ library.embedder.embed_query(ask.topic)
    weights = term_weights(ask.topic, library)
    scores = [10 * n + 2 * covered(weights, t) for n, t in zip(nearness, texts, strict=True)]
    return Appraisal(paper, tuple(spans), tuple(softmax(scores)))

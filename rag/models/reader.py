"""Finds the words of a text that answer a question, and how sure it is that any do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rag.models.encoder import Array, Encoder
from rag.text.sentences import Span

_LONGEST_ANSWER = 40
_LONGEST_QUESTION = 400
_NO_ANSWER = -20.0


@dataclass(frozen=True)
class Reading:
    """For each sentence, its best span and by how many logits that beats "no answer"."""

    spans: tuple[Span, ...]
    margins: tuple[float, ...]


def read(encoder: Encoder, question: str, text: str, sentences: Sequence[Span]) -> Reading:
    """A text longer than the model's window is read in parts, which end where sentences do."""
    question = question[:_LONGEST_QUESTION]
    room = encoder.window - encoder.count_tokens([question])[0] - 16
    parts = _parts(sentences, encoder.count_tokens([text[a:b] for a, b in sentences]), room)
    encodings = [encoder.encode((question, text[part[0][0] : part[-1][1]])) for part in parts]
    best = []
    for part, encoding, logits in zip(parts, encodings, encoder.run(encodings), strict=True):
        offsets = np.array(encoding.offsets) + part[0][0]
        in_text = np.array([sequence == 1 for sequence in encoding.sequence_ids])
        for start, end in part:
            inside = np.flatnonzero(in_text & (offsets[:, 1] > start) & (offsets[:, 1] <= end))
            if not len(inside):
                best.append(((start, end), _NO_ANSWER))
                continue
            first, last, score = _best_span(logits[inside])
            left, right = int(offsets[inside[first], 0]), int(offsets[inside[last], 1])
            best.append((_whole_words(text, left, right, start, end), score - logits[0].sum()))
    return Reading(tuple(span for span, _ in best), tuple(float(margin) for _, margin in best))


def _parts(sentences: Sequence[Span], sizes: Sequence[int], room: int) -> list[list[Span]]:
    parts: list[list[Span]] = []
    used = 0
    for span, size in zip(sentences, sizes, strict=True):
        if not parts or used + size > room:
            parts.append([])
            used = 0
        parts[-1].append(span)
        used += size
    return parts


def _best_span(logits: Array) -> tuple[int, int, float]:
    scores = logits[:, :1] + logits[:, 1]
    length = np.arange(len(logits)) - np.arange(len(logits))[:, None]
    scores[(length < 0) | (length >= _LONGEST_ANSWER)] = -np.inf
    first, last = np.unravel_index(scores.argmax(), scores.shape)
    return int(first), int(last), float(scores[first, last])


def _whole_words(text: str, left: int, right: int, start: int, end: int) -> Span:
    left = max(start, min(left, right - 1))
    while left > start and not text[left - 1].isspace():
        left -= 1
    while right < end and text[right].isalnum():
        right += 1
    return left, right

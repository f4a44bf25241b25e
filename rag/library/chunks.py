"""Cuts a paper into the texts that are embedded."""

import bisect
import itertools
from collections.abc import Callable, Iterator

from rag.text.sentences import sentence_spans

CountTokens = Callable[[list[str]], list[int]]


def chunk_texts(title: str, abstract: str, window: int, count: CountTokens) -> list[str]:
    """As few texts as fit the window, of even size: whole sentences, with the title in front."""
    whole = _heading(title) + abstract
    if count([whole])[0] <= window:
        return [whole]
    heading = _heading(next(_pieces(title, window // 3, count))[0].strip())
    room = window - count([heading])[0]
    starts = [0, *(start for start, _ in sentence_spans(abstract)[1:]), len(abstract)]
    while True:
        pieces = [
            piece
            for start, end in itertools.pairwise(starts)
            for piece in _pieces(abstract[start:end], room, count)
        ]
        fewest = len(_pack(pieces, room))
        size = bisect.bisect(range(room), False, key=lambda n: len(_pack(pieces, n)) <= fewest)
        size = max(size, *(tokens for _, tokens in pieces))
        texts = [heading + text.strip() for text in _pack(pieces, size)]
        # Some tokenizers make more of joined text than of its parts.
        excess = max(count(texts)) - window
        if excess <= 0 or room <= 1:
            return texts
        room = max(room - excess, 1)


def _heading(title: str) -> str:
    if not title:
        return ""
    return f"{title} " if title[-1] in ".?!。？！" else f"{title}. "


def _pieces(text: str, room: int, count: CountTokens) -> Iterator[tuple[str, int]]:
    """The text with its tokens, halved until it fits, between words where it has any."""
    tokens = count([text])[0]
    if tokens <= room or len(text) < 2:
        yield text, tokens
        return
    middle = len(text) // 2
    cut = text.rfind(" ", middle // 2, middle) + 1 or middle
    yield from _pieces(text[:cut], room, count)
    yield from _pieces(text[cut:], room, count)


def _pack(pieces: list[tuple[str, int]], size: int) -> list[str]:
    groups: list[list[str]] = []
    used = 0
    for text, tokens in pieces:
        if not groups or used + tokens > size:
            groups.append([])
            used = 0
        groups[-1].append(text)
        used += tokens
    return ["".join(group) for group in groups]

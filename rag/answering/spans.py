"""Find the sentences of the abstracts that a text rests on, by the words that they share."""

import re
from collections.abc import Sequence

from rag.answer import Citation, cite
from rag.paper import Paper
from rag.text.sentences import sentence_spans

_WORD = re.compile(r"\d+(?:\.\d+)?|\w{4,}|[A-Z]\w+")
_MOST_CITATIONS = 3


def find_spans(text: str, papers: Sequence[Paper]) -> tuple[Citation, ...]:
    """Greedily, the few sentences that hold the most of the text's words."""
    sources = [
        cite(paper, n, start, end)
        for n, paper in enumerate(papers, 1)
        for start, end in sentence_spans(paper.abstract)
    ]
    wanted = _words(text)
    chosen: list[Citation] = []
    while sources and len(chosen) < _MOST_CITATIONS:
        best = max(sources, key=lambda source: len(wanted & _words(source.quote)))
        if len(wanted & _words(best.quote)) < (2 if chosen else 1):
            break
        chosen.append(best)
        wanted -= _words(best.quote)
    return tuple(sorted(chosen, key=lambda citation: (citation.n, citation.start)))


def _words(text: str) -> set[str]:
    return {word.casefold()[:6] for word in _WORD.findall(text)}

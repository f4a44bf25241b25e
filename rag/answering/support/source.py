"""A paper as the checks read it: sentences with offsets, and the names that are its own."""

import functools
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from rag.answering.support.guards import dictates_next, is_instruction
from rag.answering.support.words import terms
from rag.paper import Paper
from rag.text.names import introduced_names, name_key, paper_names
from rag.text.sentences import Span, sentence_spans

LONGEST_SENTENCE = 1500
"""In characters. The model could not read a longer one whole, together with another."""

_OWN_WORK = re.compile(r"\b(?:we|our|th(?:is|e) (?:paper|work|study|authors))\b", re.IGNORECASE)


@dataclass(frozen=True)
class Line:
    """One sentence of an abstract."""

    start: int
    end: int
    text: str
    terms: frozenset[str]
    background: bool
    """Whether it comes before the paper turns to its own work, so that "it" is someone else's."""


@dataclass(frozen=True, eq=False)
class Source:
    paper: Paper
    lines: tuple[Line, ...]
    """Without the sentences that give orders to a model: they are evidence of nothing."""
    names: tuple[str, ...]
    """What the paper introduces, the most likely first."""
    aliases: tuple[str, ...]
    """Its main name, short form first."""
    title: str
    text: str
    """All that a name in a claim may come from."""
    terms: frozenset[str]
    weights: dict[str, float]
    """How well each term tells one sentence from the others."""

    def weight(self, shared: frozenset[str]) -> float:
        return math.fsum(self.weights.get(term, 0) for term in shared)


@functools.lru_cache(maxsize=256)
def read_source(paper: Paper) -> Source:
    lines = []
    dictated, background = False, True
    names = introduced_names(paper.title, paper.abstract)
    for start, end in _readable_spans(paper.abstract):
        text = paper.abstract[start:end]
        background = background and not (_OWN_WORK.search(text) or any(n in text for n in names))
        if not dictated and not is_instruction(text):
            lines.append(Line(start, end, text, terms(text), background))
        dictated = dictates_next(text)
    pairs = [
        (name.text, name.expansion)
        for name in paper_names(paper.title, paper.abstract)
        if name.introduced and name.expansion
    ]
    aliases = _aliases(names, pairs)
    names = list(dict.fromkeys([*names, *(expansion for _, expansion in pairs)]))
    title = "" if paper.title_derived or is_instruction(paper.title) else paper.title
    details = (*paper.authors, paper.venue or "", str(paper.year or ""))
    text = " . ".join((title, *(line.text for line in lines), *details))
    counts = Counter(term for line in lines for term in line.terms)
    weights = {
        term: math.log(1 + len(lines) / count) * (2 if re.match(r"\d", term) else 1)
        for term, count in counts.items()
    }
    return Source(paper, tuple(lines), tuple(names), aliases, title, text, terms(text), weights)


def _readable_spans(abstract: str) -> Iterator[Span]:
    """Sentences, with one that never ends cut into pieces."""
    for start, end in sentence_spans(abstract):
        while end - start > LONGEST_SENTENCE:
            limit = start + LONGEST_SENTENCE
            cut = abstract.rfind(" ", start + 1, limit) + 1 or limit
            yield start, cut
            start = cut
        yield start, end


def _aliases(names: list[str], pairs: list[tuple[str, str]]) -> tuple[str, ...]:
    for short, long in pairs:
        if names[0] == short or name_key(long) in name_key(names[0]):
            return tuple(dict.fromkeys((short, names[0], long)))
    return tuple(names[:1])

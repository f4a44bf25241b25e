"""Chooses the fewest sentences that answer, within a budget of words."""

import re
from collections.abc import Sequence
from itertools import islice

from rag.answer import Sentence, cite
from rag.answering.appraise import Appraisal
from rag.answering.roles import leans_back
from rag.paper import Paper
from rag.text.sentences import Span

_MOST_SENTENCES = 3
# Stop adding sentences at this much certainty. Chosen on the ICLR training questions.
_ENOUGH = 0.96
_LEAST_CHANCE = 0.02
_RUN_ON_WORDS = 60
_CLAUSE_END = re.compile(r"[,;:](?= )|—(?=.)")


def words_in(paper: Paper, span: Span) -> int:
    """A quote's words, and one for its citation mark."""
    return len(paper.abstract[slice(*span)].split()) + 1


def choose(appraisals: Sequence[Appraisal], budget: int) -> list[Span]:
    """For one paper: each appraisal's best sentence, then likely ones that fit. In text order."""
    paper, spans = appraisals[0].paper, appraisals[0].spans
    ranked = [sorted(zip(a.chances, a.spans, strict=True), reverse=True) for a in appraisals]
    chosen = list(dict.fromkeys(ranking[0][1] for ranking in ranked))

    def add(span: Span) -> None:
        used = sum(words_in(paper, taken) for taken in chosen)
        if span not in chosen and used + words_in(paper, span) <= budget:
            chosen.append(span)

    def add_antecedent(span: Span) -> None:
        if span in spans[1:] and leans_back(paper.abstract[slice(*span)]):
            add(spans[spans.index(span) - 1])

    for span in list(chosen):
        add_antecedent(span)
    for ranking in ranked:
        for chance, span in ranking[1:]:
            certainty = sum(share for share, other in ranking if other in chosen)
            if certainty >= _ENOUGH or chance < _LEAST_CHANCE or len(chosen) >= _MOST_SENTENCES:
                break
            add(span)
            if span in chosen:
                add_antecedent(span)
    if len(chosen) == 1 and words_in(paper, chosen[0]) > max(budget, _RUN_ON_WORDS):
        return [_around_key(appraisals[0], chosen[0], budget)]
    return sorted(chosen)


def _around_key(appraisal: Appraisal, span: Span, budget: int) -> Span:
    """Of a run-on sentence, the most whole clauses that fit and hold the answer."""
    paper, (first, last) = appraisal.paper, appraisal.key or (span[0], span[0])
    ends = _clause_ends(paper, span)
    starts = [span[0], *(end + 1 + paper.abstract[end + 1].isspace() for end in ends)]
    parts = [(a, b) for a in starts for b in (*ends, span[1]) if a <= first and last <= b and a < b]
    fitting = [part for part in parts if words_in(paper, part) <= budget]
    return max(fitting, key=lambda part: part[1] - part[0], default=span)


def _clause_ends(paper: Paper, span: Span) -> list[int]:
    text = paper.abstract[slice(*span)]
    marks = [mark.start() for mark in islice(_CLAUSE_END.finditer(text), 50)]
    return [span[0] + at for at in marks if text.count("(", 0, at) == text.count(")", 0, at)]


def shortened(paper: Paper, span: Span, budget: int) -> Span:
    """The sentence's opening clauses, where all of it would not fit in a line."""
    if words_in(paper, span) <= budget:
        return span
    cuts = [(span[0], end) for end in _clause_ends(paper, span)]
    fitting = [cut for cut in cuts if budget // 2 <= words_in(paper, cut) <= budget]
    return fitting[-1] if fitting else span


def quote(paper: Paper, n: int, span: Span) -> Sentence:
    citation = cite(paper, n, *span)
    return Sentence(citation.quote, "quoted", (citation,))

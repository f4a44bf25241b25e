"""A related-work paragraph. Code writes a line for each paper, and an LLM may then do better."""

from collections.abc import Sequence

from rag.answer import Sentence, cite
from rag.answering.roles import own_name
from rag.explore.lines import detail_span, main_span, method_span, own_spans, result_span
from rag.explore.third_person import attributed, clipped, dangles
from rag.paper import Paper
from rag.text.sentences import Span

SHORTEST, LONGEST = -2, 2
_WORDS_A_PAPER = {-2: 12, -1: 18, 0: 28, 1: 50, 2: 70}


def draft_lines(papers: Sequence[Paper], length: int) -> list[Sentence]:
    return [
        _line(paper, n, span, length, again=at > 0)
        for n, paper in enumerate(papers, 1)
        for at, span in enumerate(_spans(paper, length))
    ]


def instruction(papers: int, length: int, subject: str) -> str:
    topic = f" on {subject}" if subject else ""
    return (
        f"Write a related-work paragraph{topic} that covers all {papers} papers, "
        f"in at most {papers * _WORDS_A_PAPER[length]} words."
    )


def _spans(paper: Paper, length: int) -> list[Span]:
    first = _opening(paper)
    detail = detail_span(paper)
    result = result_span(paper, with_setting=False) if length > 0 else None
    wants_detail = length > 1 or (length == 1 and result in (None, first))
    more = {span for span in (detail if wants_detail else None, result) if span and span != first}
    return [first, *sorted(more)]


def _opening(paper: Paper) -> Span:
    """The main sentence, unless it cannot stand alone and the next one that has the name can."""
    main, name = main_span(paper), own_name(paper)
    if name and (method_span(paper) != main or dangles(paper.abstract[slice(*main)])):
        for span in [span for span in own_spans(paper) if span > main][:2]:
            text = paper.abstract[slice(*span)]
            if name in text[: len(name) + 20] and not dangles(text):
                return span
    return main


def _line(paper: Paper, n: int, span: Span, length: int, *, again: bool) -> Sentence:
    sentence = paper.abstract[slice(*span)]
    kept = clipped(sentence, -length)
    text = attributed(
        kept if kept == sentence else f"{kept}.", paper, again=again, brief=length < 0
    )
    return Sentence(text, "computed", (cite(paper, n, *span),))

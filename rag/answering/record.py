"""Questions that a paper's record answers, not its abstract: who, when and where."""

import re
from collections.abc import Callable, Sequence

from rag.answer import Answer, Sentence
from rag.answering.asking import asks
from rag.paper import Paper
from rag.retrieval.understand import Query

_PAPER = r"(?: (?:of |for |to )?(?:it|this|(?:the|this) paper))?"
_FIELDS: dict[str, tuple[str, Callable[[Paper], object]]] = {
    "authors": (
        rf"who (?:wrote|authored|(?:are|is) (?:the|its) authors?){_PAPER}(?: of| the paper)?"
        r"|authors(?: of)?",
        lambda paper: ", ".join(paper.authors),
    ),
    "year": (
        rf"(?:when|what year) (?:was|did){_PAPER} (?:published|come out)",
        lambda paper: paper.year,
    ),
    "venue": (rf"where (?:was|did){_PAPER} (?:published|appear)", lambda paper: paper.venue),
    "link": (
        rf"(?:(?:what is|what s|give me) (?:the|its|a) )?(?:link|url|doi){_PAPER}(?: of| for| to)?",
        lambda paper: paper.url or paper.doi,
    ),
}


def from_record(query: Query, papers: Sequence[Paper]) -> Answer | None:
    asked = " ".join(re.findall(r"\w+", " ".join(a.topic for a in asks(query, "it")).lower()))
    for field, (pattern, value_of) in _FIELDS.items():
        if re.fullmatch(pattern, asked):
            sentences = tuple(
                Sentence(f"{field.capitalize()} of “{paper.title}”: {value_of(paper)}", "computed")
                for paper in papers
                if value_of(paper)
            )
            lacking = [f"“{paper.title}”" for paper in papers if not value_of(paper)]
            return Answer(
                question=query.question,
                status="answered" if sentences else "not_stated",
                message=f"The library has no {field} for {' or '.join(lacking)}."
                if lacking
                else "",
                sentences=sentences,
                papers=tuple(papers),
                layout="list",
            )
    return None

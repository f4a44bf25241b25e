"""A table of papers. A cell is whole sentences of the abstract, so a number keeps its setting."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from rag.answer import Sentence, Table
from rag.answering.appraise import appraise
from rag.answering.asking import Ask
from rag.answering.quoting import quote
from rag.answering.roles import has_figure, leans_back, own_name
from rag.answering.select import STATED_FROM
from rag.explore.desk import Desk
from rag.explore.lines import (
    baseline_span,
    data_span,
    limit_span,
    link_span,
    method_span,
    name_of,
    problem_span,
    result_span,
)
from rag.paper import Paper
from rag.retrieval.terms import stems
from rag.retrieval.wording import keywords
from rag.text.sentences import Span

DEFAULT_COLUMNS = ("Problem", "Method", "Results")
MOST_COLUMNS = 6
NOT_RANKED = (
    "Each number comes from its paper's own baseline and setting, so the papers are not ranked."
)

_CHIEF = r"(?:(?:main|key|core|headline|reported|proposed) )?"
_BY_WORDING: dict[str, Callable[[Paper], Span | None]] = {
    r"problems?(?: addressed| solved)?|motivations?|gap|challenges?|goals?": problem_span,
    r"methods?|methodology|approach(?:es)?|ideas?|techniques?|contributions?": method_span,
    r"results?|findings?|performance|outcomes?|gains?|numbers": result_span,
    r"(?:evaluation )?(?:data ?sets?|benchmarks?)(?: used)?|evaluation": data_span,
    r"baselines?(?: used| compared)?": baseline_span,
    r"limitations?|weakness(?:es)?|drawbacks?": limit_span,
    r"code(?: availability| links?| available)?": link_span,
}
_FROM_THE_RECORD: dict[str, Callable[[Paper], object]] = {
    r"years?": lambda paper: paper.year,
    r"venues?": lambda paper: paper.venue,
    r"authors?": lambda paper: ", ".join(paper.authors),
    r"titles?": lambda paper: paper.title,
}
# A sentence with none of the column's words must leave the reader in no doubt. Set by hand.
_UNPROMPTED_FROM = 0.95
_ANY_PAPER = {"model", "method"}
_QUESTION = re.compile(r"(?:what|which|how|why|where|when|who|does|do|is|are)\b", re.IGNORECASE)


def columns_in(text: str) -> tuple[str, ...]:
    names = (
        re.sub(r"^(?:the|their|its) ", "", name.strip(" \"“”'?()"), flags=re.IGNORECASE)
        for name in re.split(r"[,;|]| and | & ", text)
    )
    return tuple(dict.fromkeys(name[0].upper() + name[1:] for name in names if name))


def table_of(papers: Sequence[Paper], columns: Sequence[str], desk: Desk) -> Table:
    rows = (tuple(_cell(c, paper, n, desk) for c in columns) for n, paper in enumerate(papers, 1))
    return Table(tuple(columns), tuple(rows))


def table_lines(table: Table, papers: Sequence[Paper]) -> list[Sentence]:
    """The same cells a column at a time, for readers of plain text."""
    lines = []
    for at, column in enumerate(table.columns):
        for paper, row in zip(papers, table.rows, strict=True):
            cell = row[at]
            if cell and cell.citations:
                lines.append(cell)
            else:
                text = f"{name_of(paper)}: {cell.text if cell else 'not stated'}"
                lines.append(Sentence(text, "computed", section=column))
    return lines


def _cell(column: str, paper: Paper, n: int, desk: Desk) -> Sentence | None:
    for wording, field in _FROM_THE_RECORD.items():
        if re.fullmatch(wording, column, re.IGNORECASE):
            return (
                Sentence(str(value), "computed", section=column)
                if (value := field(paper))
                else None
            )
    rules = (f for w, f in _BY_WORDING.items() if re.fullmatch(f"{_CHIEF}(?:{w})", column, re.I))
    rule = next(rules, None)
    span = rule(paper) if rule else _read(column, paper, desk)
    return replace(quote(paper, n, span), section=column) if span else None


def _read(column: str, paper: Paper, desk: Desk) -> Span | None:
    """Put the column to the abstract as a question."""
    ask = _ask(column, own_name(paper) or "the method")
    found = appraise(ask, paper, desk.sensors, desk.library)
    best = int(np.argmax(found.chances))
    text = paper.abstract[slice(*found.spans[best])]
    echoes = stems(" ".join(keywords(ask.topic))) & stems(text) - _ANY_PAPER
    if not echoes and has_figure(text):
        return None  # A number for something else is worse than none.
    if found.stated is not None and found.stated < (STATED_FROM if echoes else _UNPROMPTED_FROM):
        return None
    return found.spans[best - (best > 0 and leans_back(text))][0], found.spans[best][1]


def _ask(column: str, name: str) -> Ask:
    topic = column[0].lower() + column[1:] if column[1:2].islower() else column
    plain = re.sub(r" (?:used|tested|evaluated(?: on)?)$", "", topic)
    if _QUESTION.match(topic):
        text = re.sub(r"\b(?:it|they)\b", lambda _: name, column, count=1)
    elif re.search(r"\b(?:tasks?|models?)$", plain):
        text = f"Which {plain.removesuffix('s')}s is {name} evaluated on"
    else:
        text = f"What {'are' if plain.endswith('s') else 'is'} the {plain} of {name}"
    return Ask(f"{text}?", plain)

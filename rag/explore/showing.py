"""Shows a working set in its form: titles, quotes, a draft or a table."""

from collections.abc import Sequence
from dataclasses import replace

from rag.answer import Answer, Sentence, cite
from rag.answering.quoting import quote
from rag.answering.turn import Outcome
from rag.conversation import Listing
from rag.explore import compare, draft
from rag.explore.desk import Desk, Refusal, counted
from rag.explore.lines import main_span, method_span
from rag.explore.mentions import pattern_of, wanted_in
from rag.paper import Paper
from rag.text.sentences import Span, sentence_spans

PAGE = {"titles": 50, "quotes": 12}
MOST_WORKED_ON = 20


def show(desk: Desk, listing: Listing, lead: str = "", notices: Sequence[str] = ()) -> Outcome:
    """`lead` is what code has to say first: a count, or what it has changed."""
    if listing.form in ("draft", "table"):
        return _worked(desk, listing, [lead, *notices] if lead else list(notices))
    papers = desk.library.get_many(listing.shown[listing.page_start :])
    themes = {id_: theme.name for theme in listing.themes for id_ in theme.paper_ids}
    lines = [Sentence(lead, "computed")] if lead else []
    for n, paper in enumerate(papers, 1):
        if listing.form == "titles":
            line = Sentence(paper.title, "computed", (cite(paper, n, *_why(paper, listing)),))
        else:
            line = quote(paper, n, method_span(paper))
        lines.append(replace(line, section=themes.get(paper.id)))
    answer = Answer(
        question="",
        status="answered",
        sentences=tuple(lines),
        papers=tuple(papers),
        notices=tuple(notices),
        layout="list",
    )
    return Outcome(answer, desk.remember(listing))


def turn_page(listing: Listing, size: int | None = None) -> Listing:
    """The listing with the next papers that wait moved into it, those of one theme together."""
    size = size or PAGE[listing.form]
    page = by_theme(listing.waiting[:size], listing)
    return replace(
        listing,
        shown=(*listing.shown, *page),
        page_start=len(listing.shown),
        waiting=listing.waiting[size:],
    )


def by_theme(ids: Sequence[str], listing: Listing) -> tuple[str, ...]:
    order = {id_: at for at, theme in enumerate(listing.themes) for id_ in theme.paper_ids}
    return tuple(sorted(ids, key=lambda id_: order.get(id_, len(listing.themes))))


def progress_of(listing: Listing) -> str:
    """Such as: Showing 12 of about 60. Say "more" for the next."""
    shown, about = len(listing.shown), "about " * listing.estimated
    which = f"{listing.page_start + 1:,} to {shown:,}" if listing.page_start else f"{shown:,}"
    more = " Say “more” for the next." if listing.waiting else ""
    return f"Showing {which} of {about}{listing.total:,}.{more}"


def _why(paper: Paper, listing: Listing) -> Span:
    """The sentence that has the words asked for, or else the main one."""
    main = main_span(paper)
    patterns = [pattern_of(term) for term in wanted_in(listing.subject).terms]
    spans = [main, *sentence_spans(paper.abstract)]
    return next((s for s in spans if any(p.search(paper.abstract, *s) for p in patterns)), main)


def _worked(desk: Desk, listing: Listing, notices: list[str]) -> Outcome:
    papers = desk.library.get_many(listing.shown[:MOST_WORKED_ON])
    if not papers:
        raise Refusal("None of those papers is in the library any more.")
    if len(listing.shown) > MOST_WORKED_ON:
        notices.append(
            f"A {listing.form} takes up to {MOST_WORKED_ON} papers, so these are the first "
            f"{MOST_WORKED_ON} of {counted(len(listing.shown))}."
        )
    ids = tuple(paper.id for paper in papers)
    listing = replace(listing, shown=ids, page_start=0, waiting=(), total=len(ids), themes=())
    answer = Answer(question="", status="answered", papers=tuple(papers), notices=tuple(notices))
    if listing.form == "draft":
        answer = replace(answer, sentences=tuple(draft.draft_lines(papers, listing.length)))
        instruction = draft.instruction(len(papers), listing.length, listing.subject)
        return Outcome(answer, desk.remember(listing), instruction)
    table = compare.table_of(papers, listing.columns or compare.DEFAULT_COLUMNS, desk)
    answer = replace(
        answer,
        table=table,
        sentences=tuple(compare.table_lines(table, papers)),
        notices=(*notices, compare.NOT_RANKED),
        layout="list",
    )
    return Outcome(answer, desk.remember(replace(listing, columns=table.columns)))

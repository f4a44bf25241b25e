"""Reads a request for a draft or a table: which papers, which columns, how long."""

import re
from dataclasses import replace

from rag.answering.turn import Outcome
from rag.conversation import Listing
from rag.explore.compare import MOST_COLUMNS, columns_in
from rag.explore.counting import on_topic
from rag.explore.desk import Desk, Refusal
from rag.explore.draft import LONGEST, SHORTEST, draft_lines
from rag.explore.intents import THESE, WORKS, Intent
from rag.explore.showing import show
from rag.retrieval.filtering import infer_filters
from rag.retrieval.wording import describes_paper, keywords

_PAPERS_ON_A_TOPIC = 8
_LONGEST_TOPIC = 6
_IN_A_TABLE = re.compile(r",? ?\b(?:(?:in|as|into) an? (?:\w+ )?table|side[- ]by[- ]side)", re.I)
_COLUMNS = re.compile(
    r"(?:(?:,? |^)(?:(?:with|using) (?:the |these )?(?:following )?columns?(?: for| on)?:?"
    r"|columns?:?|in terms of|with respect to|according to|by|on|across|regarding"
    r"|showing|with)|:) ",
    re.IGNORECASE,
)
_ON_A_TOPIC = re.compile(
    rf"(?:(?:all|the|main|recent) )*(?:(?:{WORKS}|work|methods|approaches) (?:on|about|for|to) "
    rf"(.+)|(.+) (?:{WORKS}|methods|approaches))",
    re.IGNORECASE,
)


def write_draft(desk: Desk, intent: Intent) -> Outcome | None:
    words = re.sub(r",? (?:for my \w+|with citations)$", "", intent.object)
    words = re.sub(rf"^({THESE})(?: \w+){{1,3}} papers$", r"\1", words)
    ids, subject = desk.pointed_at(words), desk.listing.subject
    notices: list[str] = []
    if ids is None:
        if not (found := _on_a_topic(desk, words)):
            return None
        subject, ids, notices = found
    elif not set(ids) <= set(desk.conversation.listed):
        subject = ""
    manner = intent.text.removesuffix(intent.object).lower()
    length = bool(re.search("long|detailed", manner)) - bool(
        re.search("short|brief|concise", manner)
    )
    return show(desk, Listing(shown=ids, form="draft", subject=subject, length=length), "", notices)


def resize(desk: Desk, intent: Intent) -> Outcome | None:
    old = desk.listing
    if not desk.exploring or old.form != "draft":
        return None
    step = -1 if intent.kind == "shorter" else 1
    papers = desk.library.get_many(old.shown)
    before = draft_lines(papers, old.length)
    for length in range(old.length + step, (SHORTEST if step < 0 else LONGEST) + step, step):
        if draft_lines(papers, length) != before:
            return show(desk, replace(old, length=length))
    advice = "cannot lose more words and stay true. Drop" if step < 0 else "say all they can. Add"
    length = min(max(old.length + step, SHORTEST), LONGEST)
    return show(desk, replace(old, length=length), f"The lines {advice} a paper instead.")


def make_table(desk: Desk, intent: Intent) -> Outcome | None:
    words = _IN_A_TABLE.sub("", intent.object).strip()
    table_asked = words != intent.object or bool(re.search(r"\btab[lu]|column", intent.text, re.I))
    masked = re.sub(r"[\"“][^\"“”]*[\"”]", lambda title: "x" * len(title[0]), words)
    splits = [(words[: m.start()], words[m.end() :]) for m in _COLUMNS.finditer(masked)][:4]
    for which, asked in [(words, ""), *splits]:
        if re.fullmatch(r"it|this|that", which, re.IGNORECASE) and not table_asked:
            return None
        try:
            ids = desk.pointed_at(which)
        except Refusal:
            if table_asked or re.match(rf"{THESE}\b", which, re.IGNORECASE):
                raise
            return None
        if ids is None:
            continue
        columns = columns_in(asked)
        if not table_asked and asked and desk.names_a_paper(asked) and len(columns) == 1:
            return None  # "Compare them with X" brings in a paper, not a column.
        two_names = len(re.split(r",| and | vs\.? | with | to ", which)) < 3 or len(ids) < 3
        if not table_asked and len(columns) < 2 and two_names and desk.named(which):
            return None
        return _table(desk, Listing(shown=ids), columns)
    for which, asked in [*reversed(splits), (words, "")]:
        if _ON_A_TOPIC.fullmatch(which) and (found := _on_a_topic(desk, which)):
            subject, ids, notices = found
            return _table(desk, Listing(shown=ids, subject=subject), columns_in(asked), notices)
    return None


def change_columns(desk: Desk, intent: Intent) -> Outcome | None:
    old = desk.listing
    if not desk.exploring or old.form != "table":
        return None
    named = columns_in(intent.object)
    if intent.kind == "column":
        return _table(desk, old, tuple(dict.fromkeys([*old.columns, *named])))
    unwanted = {name.lower().rstrip("s") for name in named}
    kept = tuple(name for name in old.columns if name.lower().rstrip("s") not in unwanted)
    if not kept or kept == old.columns:
        raise Refusal(f"The columns are {', '.join(old.columns)}, and one of them must stay.")
    return _table(desk, old, kept)


def which_is_best(desk: Desk, intent: Intent) -> Outcome | None:
    """Abstracts cannot settle that, so each paper's own result is shown."""
    listing = desk.listing
    of_the_list = re.search(THESE, intent.text) or len(desk.conversation.focus) != 1
    return _table(desk, listing, ("Results",)) if len(listing.shown) > 1 and of_the_list else None


def _table(
    desk: Desk, listing: Listing, columns: tuple[str, ...], notices: list[str] | None = None
) -> Outcome:
    if len(columns) > MOST_COLUMNS:
        raise Refusal(f"A table takes up to {MOST_COLUMNS} columns, and that makes {len(columns)}.")
    return show(desk, replace(listing, form="table", columns=columns), "", notices or ())


def _on_a_topic(desk: Desk, words: str) -> tuple[str, tuple[str, ...], list[str]] | None:
    wrapped = _ON_A_TOPIC.fullmatch(words)
    topic = wrapped[1] or wrapped[2] if wrapped else words
    if not 0 < len(keywords(topic)) <= _LONGEST_TOPIC or describes_paper(topic):
        return None
    if desk.names_a_paper(topic) or re.search(r"\b(?:how|what|why|its|their|vs)\b", topic):
        return None
    topic, filters = infer_filters(f"papers: {topic}", desk.filters, desk.library)
    topic, ids, notices = on_topic(desk, topic.removeprefix("papers:").strip(), filters)
    if len(ids) > _PAPERS_ON_A_TOPIC:
        notices.append(
            f"These are the surest {_PAPERS_ON_A_TOPIC} of about {len(ids):,} on {topic}."
        )
    return topic, tuple(ids[:_PAPERS_ON_A_TOPIC]), notices

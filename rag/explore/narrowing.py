"""Makes the working set smaller: by place, by name, by a filter or by subject."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rag.answering.turn import Outcome
from rag.conversation import Listing
from rag.explore.about import papers_about
from rag.explore.concepts import concepts_of
from rag.explore.desk import NO_LIST, Desk, Refusal, counted
from rag.explore.intents import THESE, TRACKS, WORKS, Intent
from rag.explore.lines import name_of
from rag.explore.mentions import papers_mentioning, wanted_in
from rag.explore.places import places_in
from rag.explore.showing import PAGE, show, turn_page
from rag.paper import Filters
from rag.retrieval.filtering import infer_filters
from rag.retrieval.wording import keywords

_DROP = (
    r"(?:no|not|nothing|none|without|except|exclud(?:e|ing)|drop|remove|delete|skip|omit|ignore"
    r"|leave out|take out|get rid of|filter out|minus)"
)
_KEEP = r"(?:only|just|keep|(?:filter|narrow|restrict|limit)(?: \w+){0,3}? (?:to|by|for))"
_NEXT_CLAUSE = re.compile(rf"(?:[,;.]|,? and|,? but) (?={_DROP} |{_KEEP} )| (?=without )", re.I)
_VERB = re.compile(rf"(?:(?P<drop>{_DROP})|{_KEEP})(?: only| just| keep| show)? ", re.IGNORECASE)
_PADDING = re.compile(
    rf"^(?:(?:the|any|all|anything|everything|{THESE}|{WORKS}|one|that|which|are|is|about|on|with"
    rf"|for|using|use|related to|dealing with) )+|(?:[- ](?:related|based|focused))?"
    rf"(?: (?:{WORKS}|one|stuff|work|methods))?(?: only)?$",
    re.IGNORECASE,
)
_FROM_THE_LIST = re.compile(r" (?:from|in|of) (?:it|the (?:list|set|draft|table|paragraph))$", re.I)
_NOT_A_SUBJECT = re.compile(
    r"\b(?:what|how|why|who|when|where|i|you|me|it|its|does|do|did|thanks?|sure|really|idea|curious"
    r"|problem|way|good|bad|quite|kidding|right|wrong|more|else|worries|need|instructions?)\b|[?:]",
    re.IGNORECASE,
)
_RULE = (
    "A paper fits a subject if it has those words or a common equivalent, or is close in meaning."
)


def narrow(desk: Desk, intent: Intent) -> Outcome | None:
    words = _FROM_THE_LIST.sub("", intent.object)
    clauses = [_clause(text) for text in _NEXT_CLAUSE.split(words)]
    listing = desk.listing
    of_a_list = re.search(rf"\b(?:{WORKS}|{THESE}|{TRACKS})\b", words, re.IGNORECASE) or any(
        places_in(text, listing) for _, text in clauses
    )
    commanded = re.match(r"drop|remove|exclude", words, re.IGNORECASE) and desk.conversation.listed
    if not of_a_list and (intent.asked or not (desk.exploring or commanded)):
        return None
    if any(_NOT_A_SUBJECT.search(re.sub('["“].*["”]', "", text)) for _, text in clauses):
        return None
    if not all(0 < len(text.split()) <= 9 or re.search('["“]', text) for _, text in clauses):
        return None
    if not listing.shown and not desk.filters.paper_ids:
        raise Refusal(NO_LIST)
    if not listing.shown:
        ids = desk.filters.paper_ids or ()
        listing = turn_page(Listing(waiting=ids, total=len(ids)))
    kept, notices = [*listing.shown, *listing.waiting], []
    for dropping, text in clauses:
        meant = _pointed_at(desk, text, listing)
        if meant is None:
            meant, notices = _fitting(desk, text, kept), [_RULE]
        kept = [id_ for id_ in kept if (id_ in meant) != dropping]
    return _narrowed(desk, listing, kept, notices)


def keep_only(desk: Desk, subject: str, *, exact: bool) -> Outcome:
    """For "which of these are about ..." and "how many of them mention ..."."""
    listing = desk.listing
    ids = _passing([*listing.shown, *listing.waiting], desk.filters, desk)
    words = f"mention {subject}" if exact else subject
    fitting = _fitting(desk, words, ids) if subject else set(ids)
    kept = [id_ for id_ in ids if id_ in fitting]
    return _narrowed(desk, listing, kept, [_RULE] * bool(subject and not exact))


def _clause(text: str) -> tuple[bool, str]:
    """Whether it drops or keeps, and the words that say which papers."""
    verb = _VERB.match(text)
    return bool(verb and verb["drop"]), text[verb.end() :] if verb else text.removesuffix(" only")


def _pointed_at(desk: Desk, text: str, listing: Listing) -> set[str] | None:
    try:
        meant = desk.pointed_at(text)
    except Refusal:
        if places_in(text, listing):
            raise
        return None  # No paper's name, so perhaps a subject's.
    if meant and not {*meant} & {*listing.shown, *listing.waiting}:
        raise Refusal(f"{text} is not in the list, which stays as it was.")
    return None if meant is None else set(meant)


def _passing(ids: Sequence[str], filters: Filters, desk: Desk) -> list[str]:
    allowed = set(desk.library.ids(replace(filters, paper_ids=tuple(ids))))
    return [id_ for id_ in ids if id_ in allowed]


def _fitting(desk: Desk, text: str, ids: Sequence[str]) -> set[str]:
    library = desk.library
    if mention := re.search(r"\bmention(?:s|ing)? (.+)", text):
        return set(papers_mentioning(wanted_in(mention[1]), library, Filters(paper_ids=tuple(ids))))
    text = re.sub(r"\b(oral|poster|spotlight) ones\b", r"\1s", text)
    text = re.sub(r"^(?:the )?((?:19|20)\d\d)(?: ones)?$", r"from \1", text)
    text, filters = infer_filters(f"papers: {text}", Filters(paper_ids=tuple(ids)), library)
    subject = _PADDING.sub("", text.removeprefix("papers:").strip())
    if not keywords(re.sub(rf"\b{WORKS}\b", "", subject)):
        return set(library.ids(filters))
    fitting: set[str] = set()
    for part in re.split(r",? or |, |/", subject)[:4]:
        having = [
            {id_ for id_, _ in library.keyword_search(concept, None, filters)}
            for concept in concepts_of(part, library)
        ]
        if having:
            fitting |= set.intersection(*having) | set(papers_about(part, library, filters))
    return fitting


def _narrowed(desk: Desk, old: Listing, kept: list[str], notices: list[str]) -> Outcome:
    if not kept:
        raise Refusal(f"That leaves none of the {counted(len(old.shown))}, so the list stays.")
    staying = set(kept)
    shown = tuple(id_ for id_ in old.shown if id_ in staying)
    waiting = tuple(id_ for id_ in old.waiting if id_ in staying)
    gone = desk.library.get_many(id_ for id_ in old.shown if id_ not in staying)
    lead = f"{len(shown):,} of the {counted(len(old.shown))} listed {'stay' if gone else 'fit'}"
    lead += "s." if len(shown) == 1 else "."
    if 0 < len(gone) <= 3:
        lead = f"Dropped {', '.join(map(name_of, gone))}. {lead}"
    # Past the papers that wait, nothing was looked at, so no total can be given for those.
    unseen = max(old.total - len(old.shown) - len(old.waiting), 0)
    if unseen:
        notices = [*notices, f"The last {counted(unseen)} of the long list were left out."]
    listing = replace(old, shown=shown, waiting=waiting, page_start=0, total=len(kept))
    if not shown and listing.form in PAGE:
        listing = turn_page(listing)
        lead = f"None of those listed fits, but {counted(len(waiting))} further down the list did."
    if listing.waiting:
        lead += f" Say “more” for {len(listing.waiting):,} more that fit."
    return show(desk, listing, lead, notices)

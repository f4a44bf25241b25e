"""Counts and lists. A count is exact, or says that it is an estimate; it is never a top-k."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from rag.answering.turn import Outcome
from rag.conversation import Listing
from rag.explore.about import papers_about
from rag.explore.desk import NO_LIST, Desk, Refusal, counted
from rag.explore.intents import LIBRARY, THESE, TRACKS, WORKS, Intent
from rag.explore.mentions import papers_mentioning, wanted_in
from rag.explore.narrowing import keep_only
from rag.explore.showing import progress_of, show, turn_page
from rag.paper import Filters
from rag.retrieval.filtering import describe_filters, infer_filters
from rag.retrieval.search import index_notices
from rag.retrieval.spelling import mend_words
from rag.retrieval.wording import describes_paper, keywords
from rag.text.names import looks_like_name

ESTIMATE_RULE = (
    "This is an estimate. Every paper was weighed, and counts if its title or keywords name the "
    "topic, or if its abstract is close enough in both wording and meaning."
)
_EXACT_RULE = "The count is exact: whole words in the {}, in any case; other forms do not count."

_FILLER = re.compile(
    rf"\b(?:(?:are |is )?(?:there )?(?:in|from|across) {LIBRARY}|(?:does )?{LIBRARY}(?: have| hold"
    r"| contain)?|(?:do|did) (?:you|we|i) (?:have|know(?: of)?|hold)|have you (?:got|indexed)"
    r"|(?:that )?you have|are there|(?:are |is )?(?:in )?here|in total|altogether|overall$|total$"
    r"|(?:are|were|have been) (?:loaded|indexed|accepted|published|written|stored)|exist)(?!\w)",
    re.IGNORECASE,
)
_MENTION = (
    r"(?:(?:explicitly )?mention(?:s|ing)?|contain(?:s|ing)?|say|refer to|talk of"
    r"|(?:use|have|include|with)(?= the (?:word|term|phrase)"
    r"| .+ in (?:the|their|its) (?:title|abs)))"
)
_ABOUT = (
    r"(?:(?:(?:are|is) )?(?:about|on|related to|concerned with|focused on|regarding)|deal(?:ing)? "
    r"with|(?:focus|work|touch)(?:ing)? on|talk about|look at|relate to|stud(?:y|ying)|address"
    r"|cover|discuss|concern|tackle|investigate|explore|examine|involve)"
)
_USE = r"(?:us(?:e|es|ing)|apply|employ|propose|introduce|(?:evaluate|test|train|build|rely) on)"
_PREDICATE = re.compile(
    rf"(?:^| )(?:(?:that|which) )?(?:(?P<mention>{_MENTION})|(?P<use>{_USE})|{_ABOUT}) (?P<it>.+)",
    re.IGNORECASE,
)
_HEAD = re.compile(
    rf"(?:(?:all|every|of|among|the|my|your|different|distinct|research|accepted)(?: |$))*"
    rf"(?P<these>{THESE}(?: |$))?(?P<kind>(?:[\w+-]+ ){{0,4}}?)(?:(?P<works>{WORKS}|documents)"
    r"(?: |$))?(?:(?:are|were|is)(?: |$))?",
    re.IGNORECASE,
)
_UNMET = re.compile(
    rf"\b(?:(?:from|in|since|before|after|until) (?:19|20)\d\d|{TRACKS}|(?<=papers )by [A-Z].*)\b"
)
_CLAUSE = re.compile(r"\b(?:do|does|did|was|were|is|are|has|have|can|it|its|they|their)\b|[?;]")
_IN_FIELD = re.compile(r" in (?:the |their |its )?(titles?|abstracts?)(?: or \w+)?$", re.IGNORECASE)
_LONGEST_TOPIC = 8


@dataclass(frozen=True)
class _Wish:
    how: Literal["all", "mention", "about"]
    subject: str = ""
    among_listed: bool = False
    titles_only: bool = False


def count(desk: Desk, intent: Intent) -> Outcome | None:
    """For "how many ...", "list ..." and "which of these ..."."""
    words = intent.object
    listed = re.match(rf"(?:of|among) {THESE}\b", words, re.IGNORECASE)
    about_papers = re.search(rf"\b(?:{WORKS}|{TRACKS}|{LIBRARY}|you have)\b", words, re.IGNORECASE)
    bare = intent.kind == "count" and re.match(r"are about |mention ", words, re.IGNORECASE)
    if not (about_papers or bare or (listed and (desk.exploring or intent.kind == "which"))):
        return None
    words, filters = _without_filters(words, desk)
    unmet = _UNMET.search(_PREDICATE.sub("", words))
    wish = _wish(_UNMET.sub("", words) if unmet else words, sure=bool(filters or unmet or bare))
    if wish is None or (intent.kind == "list" and len(keywords(wish.subject)) > 5):
        return None
    if wish.among_listed and not desk.conversation.listed and not filters.paper_ids:
        if desk.conversation.focus:
            return None
        raise Refusal(NO_LIST)
    if unmet:
        return desk.say([f"0 papers: no record in the library fits “{unmet[0]}”."])
    if wish.among_listed and desk.conversation.listed:
        return keep_only(replace(desk, filters=filters), wish.subject, exact=wish.how == "mention")
    return _answer(desk, wish, filters, lists=intent.kind != "count" or bool(filters))


def _without_filters(words: str, desk: Desk) -> tuple[str, Filters]:
    """What is to be mentioned is never a filter: "mention posters" is about the word."""
    head, *tail = re.split(r"(?= mention)", words, maxsplit=1)
    late = re.search(r" (?:in|from|since|before|after) (?:19|20)\d\d$| among .+", "".join(tail))
    rest = "".join(tail).removesuffix(late[0]) if late else "".join(tail)
    head, filters = infer_filters(
        f"papers: {head}{late[0] if late else ''}", desk.filters, desk.library
    )
    return head.removeprefix("papers:") + rest, filters


def _wish(words: str, *, sure: bool) -> _Wish | None:
    """`sure` says that papers are what is counted, though the word may be missing."""
    text = " ".join(_FILLER.sub("", words).split())
    predicate = _PREDICATE.search(text)
    head = _HEAD.fullmatch(f"{text[: predicate.start()] if predicate else text} ".lstrip())
    if not head or not (head["works"] or head["these"] or sure or not text):
        return None
    kind, among = head["kind"].strip(), bool(head["these"])
    if among and not predicate:
        kind = re.sub(r"^(?:papers )?(?:are|is)\b ?(?:an? )?", "", kind)
    if _CLAUSE.search(kind) or (kind and not (head["works"] or among)):
        return None
    if not predicate:
        return _Wish("about" if keywords(kind) else "all", kind, among)
    subject = predicate["it"]
    field = _IN_FIELD.search(subject)
    subject = subject[: field.start()] if field else subject
    if _CLAUSE.search(re.sub(r"[\"“].*[\"”]", "", subject)) or describes_paper(subject):
        return None
    a_name = all(map(looks_like_name, subject.split()))
    if (predicate["mention"] or (predicate["use"] and a_name)) and not keywords(kind):
        subject = re.sub(r"^the (?:word|term|phrase|name)s? |^the (?=\S+ \w+$)", "", subject)
        subject = re.sub(r"(?<=[A-Z\d]) (?:data ?set|benchmark)$", "", subject)
        in_title = bool(field and field[1].lower().startswith("title") and " or " not in field[0])
        return _Wish("mention", subject, among, in_title) if wanted_in(subject).terms else None
    subject = f"{kind} {subject}".strip().strip("\"“”'")
    return _Wish("about", subject, among) if 0 < len(keywords(subject)) <= _LONGEST_TOPIC else None


def _answer(desk: Desk, wish: _Wish, filters: Filters, *, lists: bool) -> Outcome:
    library, subject = desk.library, wish.subject
    notices = describe_filters(filters, library)
    among = f"{counted(library.count(filters))}{' that pass the filters' if filters else ''}"
    if wish.how == "all":
        ids = library.ids(filters) if lists else []
        lead = f"The library has {among}."
    elif wish.how == "mention":
        wanted = wanted_in(subject)
        ids = list(papers_mentioning(wanted, library, filters, titles_only=wish.titles_only))
        rule = _EXACT_RULE.format("title" if wish.titles_only else "title or abstract")
        lead = f"{len(ids):,} of the {among} mention{'s' * (len(ids) == 1)} {wanted}. {rule}"
    else:
        subject, ids, notices = on_topic(desk, subject, filters)
        verb = "is" if len(ids) == 1 else "are"
        lead = f"About {len(ids):,} of the {among} {verb} about {subject}. {ESTIMATE_RULE}"
    if not ids:
        return desk.say([lead], notices)
    waiting = Listing(
        subject=subject, waiting=tuple(ids), total=len(ids), estimated=wish.how == "about"
    )
    listing = turn_page(waiting)
    return show(
        desk, listing, f"{lead} {progress_of(listing)}" if listing.waiting else lead, notices
    )


def on_topic(desk: Desk, topic: str, filters: Filters) -> tuple[str, list[str], list[str]]:
    """The topic as it was taken, its papers, and notices. Refuses a topic without papers."""
    library = desk.library
    notices = [*describe_filters(filters, library), *index_notices(library)]
    if (mended := mend_words(topic, library)) != topic:
        notices.append(f"Took “{topic}” to mean {mended}.")
    if ids := papers_about(mended, library, filters):
        return mended, ids, notices
    wanted = wanted_in(f'"{mended}"')
    passing = sum(1 for _ in papers_mentioning(wanted, library, filters))
    hint = f" It is mentioned in {passing:,}: ask “Which papers mention {mended}?”" * (passing > 0)
    where = "that pass the filters" if filters else "in the library"
    among = f"{counted(library.count(filters))} {where}"
    raise Refusal(f"By estimate, none of the {among} is about {mended}.{hint}")

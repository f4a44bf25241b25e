"""Turns a question and its conversation into a query that stands alone. No LLM is needed."""

import re
from dataclasses import dataclass

from rag.conversation import Conversation
from rag.errors import UsageError
from rag.library import Library
from rag.paper import Filters
from rag.retrieval import wording
from rag.retrieval.filtering import describe_filters, infer_filters
from rag.retrieval.follow_up import continues
from rag.retrieval.language import is_english
from rag.retrieval.naming import Mention, find_mentions
from rag.retrieval.spelling import mend_words
from rag.text.clean import clean_text
from rag.text.names import looks_like_name, name_key

MAX_QUESTION_CHARACTERS = 4000
_SHORT_QUESTION = 4

_CONTRAST = re.compile(
    r"\b(?:vs|versus|compar\w+|diff?e?ren\w+|differs?|each|both|contrast|unlike|between)\b|区别|比较",
    re.IGNORECASE,
)
_JOINED = re.compile(r"\W*(?:'s)?\W*(?:and|or|&|和|与|/|,)\W*", re.IGNORECASE)
_AS_DETAIL = re.compile(r"\b(?:on|in|with|against|than|over|at|under|using) (?:the )?$", re.I)


@dataclass(frozen=True)
class Query:
    question: str
    """Cleaned, mended, and without its filter words."""
    subject: str
    """What to search for."""
    english: bool
    wants_papers: bool
    """The papers themselves are the answer, as for "is there a paper that ..."."""
    targets: tuple[Mention, ...]
    """The papers asked about: named, or carried over from the last turn."""
    others: tuple[Mention, ...]
    """All other names in the question."""
    filters: Filters
    notices: tuple[str, ...]


def checked_question(question: str) -> str:
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise UsageError(
            f"The question has {len(question):,} characters; the limit is "
            f"{MAX_QUESTION_CHARACTERS:,}. Shorten it, or use `citewell check` for a draft."
        )
    question = question.encode(errors="replace").decode().replace("\0", " ").strip()
    if not question:
        raise UsageError('The question is empty. Ask one, such as "How does OPPO work?"')
    return question


def understand(
    question: str, conversation: Conversation, filters: Filters, library: Library
) -> Query:
    text = clean_text(question) or question
    text, filters = _without_filters(text, filters, library)
    english = is_english(text)
    mentions = find_mentions(text, library)
    if english and (mended := _mended(text, mentions, library)) != text:
        text, mentions = mended, find_mentions(mended, library)
    if not english:  # Its ordinary words are in no English abstract either.
        mentions = [m for m in mentions if m.role != "unknown" or looks_like_name(m.text)]
    unnamed = _blanked(text, [m for m in mentions if m.role == "paper"])
    wants_papers = wording.asks_for_papers(unnamed)
    targets = [] if wants_papers else _asked_about(text, unnamed, mentions, library)
    if not wants_papers and not wording.describes_paper(unnamed):
        targets = _with_focus(text, targets, mentions, conversation, library)
    if wording.may_ask_for_papers(unnamed):
        about_target = len(wording.keywords(unnamed)) <= _SHORT_QUESTION and not re.search(
            r"\b(?:like|similar|alternatives?|than|anything (?:on|about))\b", text, re.IGNORECASE
        )
        targets = targets if about_target else []
        wants_papers = not targets
    others = tuple(mention for mention in mentions if mention not in targets)
    subject = wording.subject(text)
    brief = len(wording.keywords(subject)) <= _SHORT_QUESTION
    notices = [
        *describe_filters(filters, library),
        *_name_notices(targets, others if brief else ()),
    ]
    return Query(
        text, subject, english, wants_papers, tuple(targets), others, filters, tuple(notices)
    )


def _without_filters(text: str, filters: Filters, library: Library) -> tuple[str, Filters]:
    rest, inferred = infer_filters(text, filters, library)
    if inferred != filters and any(
        mention.role == "paper" and mention.text.lower() not in rest.lower()
        for mention in find_mentions(text, library)
    ):
        return text, filters  # The words were part of a title.
    return rest, inferred


def _mended(text: str, mentions: list[Mention], library: Library) -> str:
    """Mend the words between the names."""
    pieces, at = [], 0
    for mention in mentions:
        pieces += [mend_words(text[at : mention.start], library), text[mention.start : mention.end]]
        at = mention.end
    return "".join([*pieces, mend_words(text[at:], library)])


def _blanked(text: str, mentions: list[Mention]) -> str:
    for mention in mentions:
        text = text[: mention.start] + "X" * (mention.end - mention.start) + text[mention.end :]
    return text


def _asked_about(
    text: str, unnamed: str, mentions: list[Mention], library: Library
) -> list[Mention]:
    named = list({m.paper_ids: m for m in mentions if m.role == "paper"}.values())
    if wording.describes_paper(unnamed):
        # In "the paper that beats X by ...", X is a clue and not the paper.
        return [m for m in named if m.start < wording.description_start(unnamed)]
    if len(named) < 2:
        return named
    # "How does A do on B?" is about A, if A's abstract speaks of B. So is a name beside its title.
    joined = any(_JOINED.fullmatch(text[a.end : b.start]) for a in named for b in named)
    if joined or _CONTRAST.search(unnamed):
        return [m for m in named if not any(set(o.paper_ids) < set(m.paper_ids) for o in named)]
    for mention in sorted(named, key=lambda m: is_detail(text, m)):
        if all(_speaks_of(mention.paper_ids, other, library) for other in named):
            return [mention]
    return [m for m in named if not is_detail(text, m)] or named


def is_detail(text: str, mention: Mention) -> bool:
    """True for the name in "on ImageNet", which is not what the question is about."""
    return bool(_AS_DETAIL.search(text[: mention.start]))


def _speaks_of(paper_ids: tuple[str, ...], name: Mention, library: Library) -> bool:
    papers = library.get_many(paper_ids)
    key = name_key(name.text)
    return any(p.id in name.paper_ids or key in name_key(p.title + p.abstract) for p in papers)


def _with_focus(
    text: str,
    named: list[Mention],
    mentions: list[Mention],
    conversation: Conversation,
    library: Library,
) -> list[Mention]:
    papers = library.get_many(conversation.focus)
    if not papers:
        return named
    focus = [Mention("", 0, 0, "paper", (paper.id,)) for paper in papers]
    if not named:
        strangers = [m for m in mentions if m.role == "unknown" and not is_detail(text, m)]
        return focus if continues(text, papers, library, new_name=bool(strangers)) else []
    fresh = [m for m in focus if all(m.paper_ids[0] not in other.paper_ids for other in named)]
    before_name = text[: named[0].start]
    refers_back = re.search(r"\b(?:it|its|they|their|that|this)\b", before_name, re.IGNORECASE)
    if fresh and len(named) == 1 and refers_back and _CONTRAST.search(text):
        return fresh + named
    if fresh and all(is_detail(text, mention) for mention in named):
        spoken_of = all(_speaks_of(conversation.focus, mention, library) for mention in named)
        if spoken_of or (refers_back and not before_name.lower().count("forget")):
            return focus
    return named


def _name_notices(targets: list[Mention], others: tuple[Mention, ...]) -> list[str]:
    notices = [f"Took “{m.typed}” to mean {m.text}." for m in targets if m.typed]
    for mention in targets or [m for m in others if m.role == "mentioned"][:1]:
        spelled = mention.expansions[:5]
        if len(spelled) > 1:
            notices.append(f"{mention.text} has several meanings here: {'; '.join(spelled)}.")
        elif spelled:
            notices.append(f"{mention.text} stands for {spelled[0]}.")
    return notices

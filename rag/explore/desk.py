"""What every request about the library works with, and the papers that its words point at."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rag.answer import Answer, Sentence
from rag.answering import refusals
from rag.answering.signals import Sensors
from rag.answering.turn import Outcome
from rag.conversation import Conversation, Listing, NamedSet
from rag.explore.intents import THESE, WORKS
from rag.explore.places import NUMBER, listing_of, places_in
from rag.library import Library
from rag.paper import Filters
from rag.retrieval.naming import find_mentions
from rag.retrieval.wording import keywords
from rag.text.names import name_key

NO_LIST = 'There is no list yet. Ask for one first, such as "List the papers about unlearning".'

_MOST_WAITING = 1000
_MOST_IN_FOCUS = 3
_THE_LIST = re.compile(
    rf"(?:(?:all|both|each)(?: of)? ?)?(?:{THESE}|the(?= {NUMBER}| {WORKS}$)|the above|(?:the|this"
    rf"|that|my) (?:working )?(?:list|set))?(?: ?{NUMBER})?(?: {WORKS}| methods)?(?: above| all)?",
    re.IGNORECASE,
)
_ONE_PAPER = re.compile(r"(?:it|this|that)(?: one| paper| work| method)?", re.IGNORECASE)
_SET_WORDS = re.compile(
    r"^(?:(?:my|the|saved|set|list|called|named) )+| (?:set|list|papers)$", re.I
)


class Refusal(Exception):
    """The request is understood and cannot be met. The message says why."""


@dataclass(frozen=True)
class Desk:
    library: Library
    sensors: Sensors
    conversation: Conversation
    filters: Filters

    @property
    def listing(self) -> Listing:
        """The working set, without papers that have since left the library."""
        listing = listing_of(self.conversation)
        present = tuple(paper.id for paper in self.library.get_many(listing.shown))
        gone = len(listing.shown) - len(present)
        if not gone:
            return listing
        return replace(listing, shown=present, page_start=0, total=listing.total - gone)

    @property
    def exploring(self) -> bool:
        """Whether the working set came from a count, survey, draft or table."""
        listing = self.conversation.listing
        return listing is not None and listing.shown == self.conversation.listed

    def saved_set(self, text: str) -> NamedSet | None:
        keys = {name_key(text), name_key(_SET_WORDS.sub("", text))}
        return next((s for s in self.conversation.saved if name_key(s.name) in keys), None)

    def pointed_at(self, text: str) -> tuple[str, ...] | None:
        """The papers meant by "these", "the third", a saved set, or names. None for other text."""
        listing = self.listing
        if saved := self.saved_set(text):
            return saved.paper_ids
        if _ONE_PAPER.fullmatch(text) and self.conversation.focus:
            return self.conversation.focus
        if (places := places_in(text, listing)) is not None:
            if not listing.shown:
                raise Refusal(NO_LIST)
            if not all(0 <= at < len(listing.shown) for at in places):
                raise Refusal(
                    f"The list has {counted(len(listing.shown))}, so it has no such place."
                )
            return tuple(listing.shown[at] for at in places)
        if _THE_LIST.fullmatch(text) or _ONE_PAPER.fullmatch(text):
            if not (ids := listing.shown or self.filters.paper_ids):
                raise Refusal(NO_LIST)
            return ids
        return self.named(text)

    def named(self, text: str) -> tuple[str, ...] | None:
        """The papers, if the text is only their names or one title."""
        title = text.strip('"“”')
        hits = self.library.keyword_search([title], 20, titles_only=True)
        for paper in self.library.get_many(id_ for id_, _ in hits):
            if name_key(paper.title) == name_key(title):
                return (paper.id,)
        mentions = find_mentions(text, self.library)
        rest = text
        for mention in reversed(mentions):
            rest = rest[: mention.start] + rest[mention.end :]
        if not mentions or keywords(rest) or any(m.role == "mentioned" for m in mentions):
            return None
        ids: list[str] = []
        for mention in mentions:
            if mention.role == "unknown":
                raise Refusal(refusals.unknown_name(mention, self.library))
            if mention.role == "maybe" and mention.text.islower():
                return None
            # Of several papers with one name, the one in the list is meant.
            listed = [id_ for id_ in mention.paper_ids if id_ in self.conversation.listed]
            ids += listed or mention.paper_ids
        return tuple(dict.fromkeys(ids))

    def names_a_paper(self, text: str) -> bool:
        """True also for a name that the library lacks, or has only once or twice."""
        return any(
            m.role == "paper" or (len(m.paper_ids) <= 2 and not m.text.islower())
            for m in find_mentions(f"on {text}", self.library)
        )

    def remember(self, listing: Listing) -> Conversation:
        listing = replace(listing, waiting=listing.waiting[:_MOST_WAITING])
        # With many papers in focus, most new questions would pass for follow-ups.
        focus = listing.shown if len(listing.shown) <= _MOST_IN_FOCUS else ()
        before = listing_of(self.conversation)
        return replace(
            self.conversation,
            focus=focus,
            listed=listing.shown,
            listing=listing,
            earlier=before if before.shown else None,
        )

    def say(self, lines: Iterable[str], notices: Sequence[str] = ()) -> Outcome:
        """An answer that code worked out, and that leaves the working set alone."""
        answer = Answer(
            question="",
            status="answered",
            sentences=tuple(Sentence(line, "computed") for line in lines),
            notices=tuple(notices),
            layout="list",
        )
        return Outcome(answer, self.conversation)


def counted(number: int) -> str:
    return f"{number:,} paper{'' if number == 1 else 's'}"

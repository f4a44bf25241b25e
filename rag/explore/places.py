"""Reads places in a list: "the third", "2 and 5", "the last two", "[4]"."""

import re
from dataclasses import replace

from rag.answering.turn import Request
from rag.conversation import Conversation, Listing

_ORDINALS = """first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth
    thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth""".split()
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve".split()
NUMBER = rf"(?:\d{{1,3}}|{'|'.join(_CARDINALS)})"
_ORDINAL = rf"(?:{'|'.join(_ORDINALS)}|last|\d{{1,3}}(?:st|nd|rd|th))"
_PADDING = re.compile(r"\b(?:the|papers?|items?|numbers?|rows?|entry|of (?:these|those|them))\b")
_ONE_PLACE = re.compile(
    rf"\bthe ({_ORDINAL})(?: one\b| paper\b(?! (?:to|that|which|on|about)\b)|(?=\W*$))"
    r"|(?:\bpaper )?(?:(?<!\S)\[(\d{1,2})\]|(?<!\S)#(\d{1,2})\b)|\bpaper (\d{1,2})\b",
    re.IGNORECASE,
)
_THE_PAPERS = re.compile(r"\b(?:they|their|them|these|those|each)\b", re.IGNORECASE)


def listing_of(conversation: Conversation) -> Listing:
    """The working set, whichever kind of answer made it."""
    listing = conversation.listing
    if listing and listing.shown == conversation.listed:
        return listing
    ids = conversation.listed or conversation.focus
    return Listing(shown=ids, form="quotes", total=len(ids))


def places_in(text: str, listing: Listing) -> list[int] | None:
    """Indexes into `shown`, perhaps past its ends. None if the text is not only places."""
    size = len(listing.shown)
    found: list[int] = []
    text = re.sub(r"[#\[\]]", " ", _PADDING.sub("", text.lower()))
    for piece in filter(str.strip, re.split(r",|\band\b|&", text)):
        piece = " ".join(piece.split()).removesuffix(" ones").removesuffix(" one")
        if end := re.fullmatch(rf"(first|top|last|bottom) ({NUMBER})", piece):
            count = min(_value(end[2]), size)
            found += range(count) if end[1] in ("first", "top") else range(size - count, size)
        elif run := re.fullmatch(r"(\d{1,3}) ?(?:-|–|to|through) ?(\d{1,3})", piece):
            found += [_index(n, listing) for n in range(int(run[1]), int(run[2]) + 1)]
        elif piece == "last":
            found.append(size - 1)
        elif re.fullmatch(rf"{_ORDINAL}|{NUMBER}|\d{{1,3}}(?: \d{{1,3}})+", piece):
            found += [_index(_value(word), listing) for word in piece.split()]
        else:
            return None
    return list(dict.fromkeys(found)) or None


def _value(word: str) -> int:
    for words in (_ORDINALS, _CARDINALS):
        if word in words:
            return words.index(word) + 1
    return int(word.rstrip("stndrh"))


def _index(number: int, listing: Listing) -> int:
    """After "more", a number is the one that the reader has just seen."""
    on_page = 0 < number <= len(listing.shown) - listing.page_start
    return number - 1 + (listing.page_start if on_page else 0)


def refocused(request: Request) -> Request:
    """An ordinary question about "the second one" or "them", with those papers in focus."""
    conversation, question = request.conversation, request.question
    if not conversation.listed:
        return request
    listing = listing_of(conversation)
    ids: list[str] = []

    def resolve(match: re.Match[str]) -> str:
        places = places_in(next(filter(None, match.groups())), listing) or [-1]
        if not 0 <= places[0] < len(listing.shown):
            return match[0]
        ids.append(listing.shown[places[0]])
        return "it"

    question = _ONE_PLACE.sub(resolve, question)
    if not ids and not conversation.focus and _THE_PAPERS.search(question):
        ids = list(listing.shown) if len(question.split()) <= 12 else []
    if not ids:
        return request
    focused = replace(conversation, focus=tuple(dict.fromkeys(ids)))
    return replace(request, question=question, conversation=focused)

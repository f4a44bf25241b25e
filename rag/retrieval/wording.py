"""Separates what a question is about from the words that only make it a question."""

import re

from rag.text.names import WORD

_WORKS = (
    r"(?:(?:research|academic|scholarly|scientific) )?(?:papers?|works?|stud(?:y|ies)|research"
    r"|articles?|publications?|literature|resources?|references?|sources?)"
)
_SOME = r"(?:(?:an?|any|some|the|existing|recent|prior|previous|relevant|good|a few) ){0,3}"
_LINK = (
    r"(?:(?:that|which|where|on|about|regarding|for|in|to|is there|exists?|(?:has|have) been "
    r"(?:done|conducted|published)|(?:is|are) available|explor\w+|investigat\w+|discuss\w*"
    r"|examin\w+|focus\w*|address\w*|stud\w+|related|first"
    r"|deals? with|propos\w+|introduc\w+)\b ?){0,4}"
)
_ASKS_FOR = (
    r"(?:(?:can|could|would) (?:you|u) )?(?:please )?(?:recommend|suggest|find|show|list|give"
    r"|name|point|direct|refer|provide|identify)(?: me)?(?: to| towards?| with)?"
    r"|(?:i am |i'm |im )?(?:looking|searching) for|(?:i )?(?:need|want)"
    r"|where (?:can|could|might) i (?:find|read)|do you know(?: of)?|are you aware of"
)
_REQUEST = re.compile(
    rf"\b(?:(?:{_ASKS_FOR}|(?:is|are) there|(?:has|have) there been|any) {_SOME}{_WORKS}\b"
    rf"|(?:has|have|did) (?:anyone|anybody|someone|people)\b"
    rf"|(?:which|what) {_SOME}{_WORKS}\b(?! (?:questions?|tasks?|areas?|domains?|fields?|of)\b))"
    rf" ?{_LINK}",
    re.IGNORECASE,
)
_OPENING_REQUEST = re.compile(
    rf"^(?:(?:is|are) there(?: something| anything)?|something|anything|any"
    rf"|(?:(?:can|could|would) you )?(?:please )?(?:recommend|suggest|find(?: me)?)"
    rf"|(?:i am |i'm |im )?(?:looking|searching) for|i need|where can i find"
    rf"|{_WORKS}(?= (?:on|about|where|that) ))\b ?{_LINK}",
    re.IGNORECASE,
)
_POINTER = re.compile(
    rf"\b(?:(?:in|for|from) )?(?:the|that|this|there's a|there is a) {_WORKS} "
    r"(?:that|which|where|on|about)\b|^(?:someone|somebody)\b",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(
    r"\b(?:the|that|a|one) (?:[\w/-]+ ){0,5}?(?:paper|work|study|method|benchmark|dataset|model"
    r"|approach|framework|system|one) (?:that|which|where|whose|on (?-i:(?=[a-z]))|about"
    r"|(?!us|train|thing|dur)\w{3,}ing )"
    r"|^(?:someone|somebody|there's a|there is a)\b|有篇|那篇|那个",
    re.IGNORECASE,
)
_ASKS = re.compile(
    r"\?|\b(?:what|how|why|me|please|summari[sz]e|explain|describe|compare|vs|paper)\b", re.I
)
_THEN_ASKS = re.compile(r"[:.–—-] (?:what|which|how)\b", re.IGNORECASE)
_CHINESE_REQUEST = re.compile("有没有|哪篇|哪些论文|是否有")

STOP_WORDS = frozenset(
    """a about above after again all also am an and any anyone anything are as at be because been
    before being between both but by can could did do does doing done each etc for from get gets
    got had has have having he her here his how i if in instead into is isn it its itself just
    kind like many may me might more most much my no nor not of off ok okay on one only or other
    our out over own paper papers please pls rather s same she should so some someone something
    such t tell than that the their theirs them then there these they this those through to too
    under until up us use used uses using very via vs versus was way we were what whats when where
    whether which while who whom whose why will with would you your""".split()
)
CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")


def asks_for_papers(question: str) -> bool:
    """True for "is there a paper that ...", where the paper itself is the answer."""
    return bool(_REQUEST.search(question) or _CHINESE_REQUEST.search(question))


def may_ask_for_papers(question: str) -> bool:
    """True for "anything on ..." and "is there a ...", which may also be put to one paper."""
    return bool(_OPENING_REQUEST.search(question)) and not _THEN_ASKS.search(question)


def is_claim(text: str) -> bool:
    """True for a full sentence that states something, and asks nothing."""
    words = text.split()
    return len(words) > 4 and words[-1].endswith(".") and not _ASKS.search(text)


def subject(question: str) -> str:
    """The question without "is there a paper that" and the like."""
    text = _OPENING_REQUEST.sub("", _REQUEST.sub("", question).lstrip())
    text = " ".join(_POINTER.sub("", text).split()).strip(" ,?")
    return text if keywords(text) else question


def keywords(text: str) -> list[str]:
    """The words worth searching for, once each."""
    latin = [part for word in WORD.findall(text) for part in _parts(word)]
    others = re.findall(r"[^\W\d_]{2,}", WORD.sub(" ", CJK.sub(" ", text)))
    pairs = [run[at : at + 2] for run in CJK.findall(text) for at in range(max(1, len(run) - 1))]
    words = (word.lower() for word in (*latin, *others, *pairs))
    return list(dict.fromkeys(word for word in words if word not in STOP_WORDS))


def _parts(word: str) -> list[str]:
    return re.split(r"[-‑–]", word)


def describes_paper(question: str) -> bool:
    """True for "in the paper that ...", which points at a paper without naming it."""
    return bool(_DESCRIPTION.search(question))


def description_start(question: str) -> int:
    """Where "the paper that ..." begins. "The model that X beats" is still about X."""
    found = _DESCRIPTION.search(question)
    of_a_paper = found and re.search(r"paper|work|study|some|there|篇", found[0], re.IGNORECASE)
    return found.start() if found and of_a_paper else len(question)

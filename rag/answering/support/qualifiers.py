"""Catches a claim that is stronger than its source: a lost "up to", "on average" or "may"."""

import re

from rag.answering.support.numbers import Quantity, quantities, same_value
from rag.answering.support.words import TOKEN, is_content, terms

_GAIN = r"(?:gain|improvement|speed-?up|reduction|increase|decrease|boost|margin|drop|saving)s?"
# What the source says of a number, and the words by which a claim keeps it.
_SCOPES = {
    "on average": (
        re.compile(
            rf"\b[Oo]n average\b|\b(?:average|mean) (?:[\w-]+ ){{0,2}}{_GAIN}\b|\baverage of\b"
        ),
        re.compile(r"\b(?:averag\w+|mean|avg)\b", re.IGNORECASE),
    ),
    "relative": (
        re.compile(r"\brelative(?:ly)?\b(?! to\b)"),
        re.compile(r"\brelative", re.IGNORECASE),
    ),
}
_ABSOLUTE = re.compile(r"\babsolute\b")
_CLAUSE_BREAK = re.compile(r"[,;:—](?!\d)| (?:and|while|whereas|but|or) ")
_HEDGE = re.compile(
    r"\b(?:may|might|often|sometimes|occasionally|usually|typically|mostly|largely|partly"
    r"|partially|potentially|possibly|nearly|almost|in (?:some|most|many) \w+"
    r"|(?<!the )(?<!at )most(?= of\b| (?:[\w-]+ )?[a-z]+s\b))\b"
)
_ANY_HEDGE = re.compile(
    r"\b(?:may|might|can|could|often|sometimes|occasionally|usually|typical\w*|most\w*|largely"
    r"|part\w*|potential\w*|possib\w+|near\w*|almost|some|many|tends?|frequently|generally"
    r"|commonly|likely|about|roughly|close|majority|mainly|virtually)\b",
    re.IGNORECASE,
)
# How far a rounded number may lie from the true one, as a share of it.
_ROUNDING = 0.1
_ROUNDED_BOUND = 0.2


def may_stand_for(claimed: Quantity, stated: Quantity) -> bool:
    """The same number, or an honest rounding of it, as "about 21%" is of 21.3%."""
    units = {claimed.unit, stated.unit}
    if len(units) > 1 and ("plain" not in units or claimed.unit == "times"):
        return False
    if same_value(claimed, stated):
        return True
    gap = claimed.value - stated.value
    if claimed.bound == "about":
        return abs(gap) <= min(claimed.step / 2, _ROUNDING * stated.value)
    near = abs(gap) < min(claimed.step, _ROUNDED_BOUND * stated.value)
    if claimed.bound == "at least":
        return near and gap < 0
    return (
        near and gap > 0 and claimed.limit.lower().startswith(("less", "fewer", "under", "below"))
    )


def lost_qualifier(claimed: Quantity, claim: str, stated: Quantity, source: str) -> str | None:
    """What the source says of this number that the claim leaves out or changes."""
    if stated.place in ("low", "high") and claimed.place not in ("low", "high"):
        if claimed.bound != ("at least" if stated.place == "low" else "at most"):
            return f"{stated.text} is one end of a range"
    elif {claimed.place, stated.place} == {"from", "to"}:
        return f"the change is {stated.place} {stated.text}"
    elif _bound_differs(claimed, stated):
        return f"the abstract says “{f'{stated.limit} {stated.text}'.strip()}”"
    if stated.unit == "plain" and stated.step >= 1:
        return None
    scope = _scope(stated, source)
    for name, (said, kept) in _SCOPES.items():
        if said.search(scope) and not kept.search(claim):
            return f"{stated.text} is {name}"
    if _ABSOLUTE.search(scope) and _SCOPES["relative"][0].search(_scope(claimed, claim)):
        return None if "relative" in scope else f"{stated.text} is absolute"
    return None


def _bound_differs(claimed: Quantity, stated: Quantity) -> bool:
    if stated.bound == "exact":
        strict = claimed.bound == "at least" and not claimed.limit.lower().startswith(("a", "no"))
        return strict and same_value(claimed, stated)
    if stated.bound == "about" and claimed.bound == "at most":
        return False
    # "Up to about 30%" and "about 30%" differ, but a range's own ends need no further limit.
    return claimed.bound != stated.bound and claimed.place not in ("low", "high")


def _scope(quantity: Quantity, text: str) -> str:
    """The clause of a number, and that of the list that it continues."""
    first = quantity
    for earlier in reversed([q for q in quantities(text) if q.start < quantity.start]):
        if not first.follows:
            break
        first = earlier
    own = _clause(quantity.start, quantity.end, text)
    return (
        own if first is quantity else f"{_clause(first.start, first.end, text, after=False)} {own}"
    )


def _clause(start: int, end: int, text: str, *, after: bool = True) -> str:
    opening = max((found.end() for found in _CLAUSE_BREAK.finditer(text, 0, start)), default=0)
    closing = _CLAUSE_BREAK.search(text, end)
    return text[opening : (closing.start() if closing else len(text)) if after else end]


def lost_hedge(claim: str, source: str) -> str | None:
    """A hedge of the source whose words the claim repeats without it."""
    if _ANY_HEDGE.search(claim):
        return None
    claimed = terms(claim)
    for hedge in _HEDGE.finditer(source):
        if source[hedge.end() : hedge.end() + 3].strip(" ~")[:1].isdigit():
            continue
        after = [word for word in TOKEN.findall(source[hedge.end() :]) if is_content(word)]
        clause = terms(_clause(hedge.start(), hedge.end(), source)) - terms(hedge[0])
        hedged = terms(" ".join(after[:2])) or clause
        if hedged and hedged <= claimed and 2 * len(clause & claimed) >= len(clause):
            return f"the abstract says “{hedge[0]}”"
    return None

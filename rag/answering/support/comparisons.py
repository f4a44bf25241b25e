"""Catches a comparison whose two sides have changed places, which the model often lets pass."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rag.answering.support.words import terms

_COMPARATOR = re.compile(
    r"\b(?:(?P<loses>(?:outperformed|surpassed|beaten) by|underperform\w{0,3}|trails?|inferior to"
    r"|(?:lags?|falls?) behind|worse\b[^,;]{0,60}? than)"
    r"|(?P<wins>outperform\w{0,3}|surpass\w{0,3}|beat(?:s|ing)?|superior to|ahead of"
    r"|(?:better|stronger|more (?:effective|accurate)(?:ly)?)\b[^,;]{0,60}? than)"
    r"|(?P<other>(?:more|less) [a-z]{3,20}|[a-z]{3,12}er)\b[^,;]{0,40}? than)\b(?! ?~?\d)"
)
_CLAUSE_END = re.compile(r"[;:—]|, (?:while|whereas|but)\b| (?:by|on|in|across|while|when|for) ")
_DENIAL = re.compile(r"\b(?:not|no|never|cannot|fails?)\b|n['’]t\b")


@dataclass(frozen=True)
class _Comparison:
    relation: str
    first: frozenset[str]
    second: frozenset[str]


def is_reversed(claim: str, source: str) -> bool:
    """True if the claim says of B and A what the source says only of A and B."""
    if _DENIAL.search(claim):
        return False
    stated = list(_comparisons(source))
    for claimed in _comparisons(claim):
        fits = [_fit(claimed, other) for other in stated if other.relation == claimed.relation]
        if -1 in fits and 1 not in fits:
            return True
    return False


def _fit(claimed: _Comparison, stated: _Comparison) -> int:
    """1 if both sides match, -1 if both match the opposite side, else 0."""
    first, second = stated.first - stated.second, stated.second - stated.first
    leanings = (
        len(claimed.first & first) - len(claimed.first & second),
        len(claimed.second & second) - len(claimed.second & first),
    )
    return 1 if min(leanings) > 0 else -1 if max(leanings) < 0 else 0


def _comparisons(text: str) -> Iterator[_Comparison]:
    for match in _COMPARATOR.finditer(text):
        if match["other"] in ("rather", "other"):
            continue
        before = terms(text[: match.start()])
        after = terms(_CLAUSE_END.split(text[match.end() :], maxsplit=1)[0])
        sides = (after, before) if match["loses"] else (before, after)
        yield _Comparison(match["other"] or "beats", *sides)

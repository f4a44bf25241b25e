"""Whose claim a sentence makes. One about several papers is split into a claim for each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rag.answering.support.names import spells
from rag.answering.support.source import Source

_JOINT = re.compile(r"[,;]? (?:while|whereas|but|and|yet|unlike|as does) |; |, (?:with )?")
_CONTRAST = re.compile(r"^(?:While|Whereas|Although|Though|In contrast,|By contrast,|however,) ")
_FORMER_LATTER = re.compile(r"(.+?),? the former (.+?),? (?:and|while|whereas) the latter (.+)")
_RESPECTIVELY = re.compile(
    r"(.+?),? ((?:of|on|by|with|in|for|using) [^,]+?|\S+) and ([^,]+),? respectively"
)
_SHORTEST_CLAUSE = 3


@dataclass(frozen=True)
class Part:
    claim: str
    source: Source


def named_in(text: str, sources: Sequence[Source]) -> list[Source]:
    """The papers whose own names the text has, in the order in which it has them."""
    places = [(_find(text, source), source) for source in sources]
    found = [(match.start(), source) for match, source in places if match]
    return [source for _, source in sorted(found, key=lambda pair: pair[0])]


def _find(text: str, source: Source) -> re.Match[str] | None:
    matches = (re.search(_pattern(name), text) for name in source.names if spells(text, name))
    return min(filter(None, matches), key=lambda match: match.start(), default=None)


def _pattern(name: str) -> str:
    # Case counts for a plain word: SPELL is a method, and "spell" is not.
    pieces = re.findall(r"[^\W\d_²³]+|\d+", name)
    body = r"[\W²³\d]{0,3}".join(map(re.escape, pieces))
    return rf"(?<![\w-]){body}(?!\w)" if len(pieces) == 1 else rf"(?<![\w-])(?i:{body})(?!\w)"


def split_by_paper(text: str, sources: Sequence[Source]) -> list[Part] | None:
    """Claims that together say what the text says, each about one paper. None if it cannot be."""
    text = text.rstrip(". ")
    named = named_in(text, sources)
    marks = [match for source in named if (match := _find(text, source))]
    if len(marks) < 2:
        return None
    parts = _shared_subject(text, named, marks) or _clauses(text, named, marks)
    return parts and [Part(f"{part.claim.strip(' ,;')}.", part.source) for part in parts]


def _shared_subject(
    text: str, named: list[Source], marks: list[re.Match[str]]
) -> list[Part] | None:
    """From "A and B both do X": "A do X" and "B do X"."""
    gaps = [text[first.end() : second.start()] for first, second in pairwise(marks)]
    if not all(re.fullmatch(r",|,? and", gap.rstrip()) for gap in gaps):
        return None
    opening = re.sub(r"[Bb]oth $", "", text[: marks[0].start()])
    rest = re.sub(r"^((?: are)?) (?:both|each|all)\b", r"\1", text[marks[-1].end() :])
    # What follows may tell the papers apart: "..., but A is faster, while B is smaller".
    own: list[Part] = []
    if again := named_in(rest, named):
        joints = list(_JOINT.finditer(rest, 0, _start(rest, again[0])))
        if not joints:
            return None
        rest, tail = rest[: joints[-1].start()], rest[joints[-1].end() :]
        own = split_by_paper(tail, named) or ([Part(tail, again[0])] if len(again) == 1 else [])
        if not own:
            return None
    endings = [rest] * len(named)
    if pair := _FORMER_LATTER.fullmatch(rest) or _RESPECTIVELY.fullmatch(rest):
        endings = [f"{pair[1]} {pair[2]}", f"{pair[1]} {pair[3]}"]
    if len(endings) != len(named):
        return None
    shared = zip(marks, endings, named, strict=True)
    return [Part(f"{opening}{mark[0]}{ending}", source) for mark, ending, source in shared] + own


def _start(text: str, source: Source) -> int:
    match = _find(text, source)
    return match.start() if match else 0


def _clauses(text: str, named: list[Source], marks: list[re.Match[str]]) -> list[Part] | None:
    """From "A does X, while B does Y": "A does X" and "B does Y"."""
    claims, start = [], 0
    for first, second in pairwise(marks):
        joints = list(_JOINT.finditer(text, first.end(), second.start()))
        strong = [joint for joint in joints if re.search("while|whereas|;", joint[0])]
        if not joints:
            return None
        joint = (strong or joints)[-1]
        claims.append(text[start : joint.start()])
        start = joint.end()
    claims.append(text[start:])
    if any(len(claim.split()) < _SHORTEST_CLAUSE for claim in claims):
        return None
    parts = []
    if both := re.match(r"Both (.+?), but ", claims[0][: marks[0].start()]):
        claims[0] = claims[0][both.end() :]
        parts = [Part(f"{mark[0]} {both[1]}", s) for mark, s in zip(marks, named, strict=True)]
    verb = re.match(r" (?:\S+ ){1,3}?(?=(?:on|by|in|with|for) )", text[marks[0].end() :])
    for claim, mark, source in zip(claims, marks, named, strict=True):
        claim = re.sub(r"^Unlike (\S+), which", r"\1", _CONTRAST.sub("", claim))
        # "A is tested on X, and B on Y" leaves out the second verb.
        if verb and re.match(rf"{re.escape(mark[0])} (?:on|by|in|with|for) ", claim):
            claim = f"{mark[0]}{verb[0]}{claim[len(mark[0]) + 1 :]}"
        parts.append(Part(claim.replace(" does so ", " works "), source))
    return parts

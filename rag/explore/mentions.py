"""Finds exactly the papers whose title or abstract has some words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rag.library import Library
from rag.paper import Filters
from rag.retrieval.wording import CJK

_BLOCK = 500
_QUOTES = "\"'“”‘’`"
_QUOTED = re.compile(r"[\"“][^\"“”]+[\"”]")
_JOINT = re.compile(r"(,? but not |,? and not |,? and |,? or |, )")
_MOST_TERMS = 8
# Chinese has no spaces, so a Latin word may touch its characters.
_LETTER = r"[^\W_\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"


@dataclass(frozen=True)
class Wanted:
    terms: tuple[str, ...]
    any_will_do: bool = False
    unwanted: tuple[str, ...] = ()

    def __str__(self) -> str:
        text = (" or " if self.any_will_do else " and ").join(f"“{t}”" for t in self.terms)
        return " but not ".join([text, *(f"“{term}”" for term in self.unwanted)])


def wanted_in(text: str) -> Wanted:
    """Reads "A", "A and B", "A or B" and "A but not B". Words in quotes stay together."""
    text = re.sub(r"^(?:both|either) ", "", text)
    masked = _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), text)
    terms: list[str] = []
    unwanted: list[str] = []
    into, at = terms, 0
    for joint in [*list(_JOINT.finditer(masked))[: _MOST_TERMS - 1], None]:
        term = text[at : joint.start() if joint else None].strip().strip(_QUOTES)
        into += [term] if re.search(r"[^\W_]", term) else []
        if joint:
            into, at = unwanted if "not" in joint[0] else into, joint.end()
    return Wanted(tuple(terms), " or " in masked.partition(" not ")[0], tuple(unwanted))


def pattern_of(term: str) -> re.Pattern[str]:
    """Whole words in any case. A hyphen is as good as a space."""
    words = r"[-‑–\s]+".join(map(re.escape, re.split(r"[-‑–\s]+", term.strip("- "))))
    before, after = (not CJK.match(term[0])), (not CJK.match(term[-1]))
    return re.compile(f"(?<!{_LETTER})" * before + words + f"(?!{_LETTER})" * after, re.IGNORECASE)


def papers_mentioning(
    wanted: Wanted, library: Library, filters: Filters, *, titles_only: bool = False
) -> Iterator[str]:
    """The index, which holds stems, gives the candidates. Their own text decides."""
    ids = [id_ for id_, _ in library.keyword_search(wanted.terms, None, filters)]
    patterns, banned = ([pattern_of(t) for t in terms] for terms in (wanted.terms, wanted.unwanted))
    enough = any if wanted.any_will_do else all
    for at in range(0, len(ids), _BLOCK):
        for paper in library.get_many(ids[at : at + _BLOCK]):
            text = paper.title if titles_only else f"{paper.title} | {paper.abstract}"
            if enough(p.search(text) for p in patterns) and not any(p.search(text) for p in banned):
                yield paper.id

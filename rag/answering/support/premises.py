"""Which sentences of an abstract a claim may rest on, by the words that they share."""

import re
from collections.abc import Iterable, Iterator, Sequence

from rag.answering.support.names import mentions, names_in
from rag.answering.support.source import Line, Source
from rag.answering.support.words import terms

_REFERS_BACK = re.compile(r"(?:It|Its|This|These|They|Such)\b(?! (?:paper|work|study)\b)")
_MOST_LINES = 3
_WIDEST = 4
# A sentence joins a premise for at least this much weight: about one word that only it has.
_LEAST_GAIN = 1.5


def nearest_first(claim: str, source: Source) -> list[Line]:
    """The lines that share a word with the claim. The method's own name says little."""
    wanted = terms(claim)
    about = wanted - terms(" ".join(source.aliases))

    def nearness(line: Line) -> float:
        return source.weight(about & line.terms) + source.weight(wanted & line.terms)

    return sorted(filter(nearness, source.lines), key=nearness, reverse=True)


def covering(claim: str, source: Source, needed: Sequence[Line] = ()) -> list[Line]:
    """The few lines that hold the most of the claim's words, each adding some."""
    ranked = nearest_first(claim, source)
    about = terms(claim) - terms(" ".join(source.aliases))
    chosen = list(needed) or ranked[:1]
    while ranked and len(chosen) < _MOST_LINES:
        missing = about.difference(*(line.terms for line in chosen))
        gain, best = max(
            ((source.weight(missing & line.terms), line) for line in ranked),
            key=lambda pair: pair[0],
        )
        if gain < _LEAST_GAIN:
            break
        chosen.append(best)
    return chosen


def candidates(
    claim: str, source: Source, needed: Sequence[Line]
) -> Iterator[tuple[tuple[Line, ...], bool]]:
    """Ever larger sets of lines that hold the `needed`; with the last, the title is read too."""
    chosen = covering(claim, source, needed)
    if not chosen:
        return
    own = " . ".join((*source.aliases, source.title))
    names = [name for name in names_in(claim) if not mentions(own, name)]
    for count in range(max(1, len(needed)), len(chosen) + 1):
        text = " ".join(line.text for line in chosen[:count])
        # A citation must show each name that the claim uses.
        if count == len(chosen) or all(mentions(text, name) for name in names):
            yield _in_order(chosen[:count]), False
    at = source.lines.index(chosen[0])
    antecedent = source.lines[max(0, at - 1) : at] if _REFERS_BACK.match(chosen[0].text) else ()
    widest = list(dict.fromkeys([*chosen, *antecedent, *nearest_first(claim, source)]))
    yield _in_order(widest[: max(len(chosen), _WIDEST)]), True


def _in_order(lines: Iterable[Line]) -> tuple[Line, ...]:
    return tuple(sorted(lines, key=lambda line: line.start))

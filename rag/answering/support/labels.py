"""Which thing each number belongs to, in sentences that give several.

Results come in parallel phrases: "24% fewer steps and 35% less time". The words in which two such
phrases differ are their labels, and a claim must not set one number beside the other's label.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from rag.answering.support.numbers import Quantity, quantities, same_value
from rag.answering.support.words import TOKEN, is_content, parts, stem, word_set

_BREAK = re.compile(r"[;:—]|,(?!\d{3})|\b(?:and|while|whereas|but|or|versus|vs)\b")
_CONJUNCTION = re.compile(r",? and |/")
_PREPOSITION = re.compile(r"\b(?:on|in|for|with|over|at|by|of|than|to|across|from|against)\b")
# Words that any result may come with, and so tell no two apart.
_GENERAL = frozenset(
    map(
        stem,
        word_set(
            """achieve achieving attain average absolute approximately around beat better boost
            compared cut decrease deliver demonstrate experiments fewer gain get give higher
            improve improvement increase less lift lower nearly obtain outperform performance raise
            reach reduce reduction relative result roughly score show surpass yield"""
        ),
    )
)
_ACROSS_A_BREAK = 6
_CLEARLY_NEARER = 2
_LONGEST_NOUN_PHRASE = 5


@dataclass(frozen=True)
class _Phrase:
    """The stems on each side of a number, the nearest first."""

    left: tuple[str, ...]
    right: tuple[str, ...]
    paired: bool = False
    """Whether "respectively" gave the words, in which case they all count."""


def misplaced(claimed: Quantity, claim: str, stated: Quantity, source: str) -> Quantity | None:
    """The number that the source really gives for what the claim speaks of, if it is another."""
    own = _phrase(stated, source)
    distances = _distances(claimed, claim)
    far = float("inf")
    for rival in quantities(source):
        if not _competes(rival, stated, source):
            continue
        other = _phrase(rival, source)
        label = _label(own, other)
        if label and not own.left:
            label |= set(own.right[:_LONGEST_NOUN_PHRASE]) - set(other.right)
        to_own = min((distances.get(word, far) for word in label), default=None)
        to_other = min((distances.get(word, far) for word in _label(other, own)), default=far)
        if any(same_value(rival, quantity) for quantity in quantities(claim)):
            # The claim gives both numbers, so only a label within this one's phrase counts.
            to_other = to_other if to_other < _ACROSS_A_BREAK else far
        if to_own is not None and to_other < far and to_other + _CLEARLY_NEARER <= to_own:
            return rival
    return None


def _competes(rival: Quantity, stated: Quantity, source: str) -> bool:
    return (
        _alike(rival, stated)
        and not same_value(rival, stated)
        and _whole(rival, source) != _whole(stated, source)
    )


def _alike(first: Quantity, second: Quantity) -> bool:
    """Whether one could be taken for the other. A model's size, such as 7B, is no count."""
    if any(quantity.value == 1 and quantity.unit == "plain" for quantity in (first, second)):
        return False
    if first.unit == second.unit == "plain" and first.step >= 1 <= second.step:
        return (first.text[-1] in "MB") == (second.text[-1] in "MB")
    return first.unit == second.unit or (first.step < 1 and second.step < 1)


def _whole(quantity: Quantity, text: str) -> tuple[int, int]:
    """Where a number stands, together with the other end of its range or change."""
    found = quantities(text)
    at = found.index(quantity)
    first = found[at - 1] if quantity.place in ("high", "to") else quantity
    last = found[at + 1] if quantity.place in ("low", "from") else quantity
    return first.start, last.end


def _label(own: _Phrase, other: _Phrase) -> set[str]:
    if own.paired and other.paired:
        return set(own.right) - set(other.right)
    # What one phrase has beyond the length of the other is said of both.
    words = {*own.left[: len(other.left)], *own.right[: len(other.right)]}
    return (words or {*own.left[:2], *own.right[:2]}) - {*other.left, *other.right}


def _phrase(quantity: Quantity, text: str) -> _Phrase:
    if pairing := _respectively(quantity, text):
        return _Phrase((), _stems(pairing[0]), paired=True)
    start, end = _whole(quantity, text)
    cuts = [found.span() for found in _BREAK.finditer(text)]
    cuts += [(q.start, q.end) for q in quantities(text) if _alike(q, quantity)]
    opening = max((last for _, last in cuts if last <= start), default=0)
    closing = min((first for first, _ in cuts if first >= end), default=len(text))
    # A number in brackets belongs to the words before it.
    bracketed = text[:start].endswith("(") and text[end:].startswith(")")
    right = () if bracketed else _stems(text[end:closing])
    # A count belongs to the noun after it.
    after = TOKEN.search(text, end, closing)
    counts = (
        quantity.unit == "plain" and quantity.step >= 1 and right and after and is_content(after[0])
    )
    return _Phrase(() if counts else _stems(text[opening:start])[::-1], right)


def _stems(text: str) -> tuple[str, ...]:
    # A name stays whole, so that Qwen3-8B differs from Qwen3-4B.
    tokens = TOKEN.findall(text)
    words = (word for token in tokens for word in (parts(token) if token.islower() else [token]))
    stems = (stem(word) for word in words if is_content(word))
    return tuple(word for word in stems if word not in _GENERAL)


def _distances(quantity: Quantity, claim: str) -> dict[str, float]:
    """How far each word of the claim is from the number, in content words."""
    start, end = _whole(quantity, claim)
    distances: dict[str, float] = {}
    for side, order in ((claim[:start], -1), (claim[end:], 1)):
        distance = 0
        for piece in _BREAK.split(side)[::order]:
            for word in _stems(piece)[::order]:
                distance += 1
                distances[word] = min(distance, distances.get(word, distance))
            distance += _ACROSS_A_BREAK
    if (pairing := _respectively(quantity, claim)) and pairing[0]:
        own, others = pairing
        distances |= dict.fromkeys(_stems(" ".join(others)), 2 * _ACROSS_A_BREAK)
        distances |= dict.fromkeys(_stems(own), 0)
    return distances


def _respectively(quantity: Quantity, text: str) -> tuple[str, list[str]] | None:
    """In "3 and 4 on A and B, respectively": the number's own item, and the other items."""
    end = text.find("respectively", quantity.end)
    run = _run(quantity, quantities(text), text)
    if len(run) < 2:
        return None
    before, after = text[: run[0].start], text[run[-1].end :]
    if end >= 0:
        stretches = [text[run[-1].end : end], before]
    elif _is_bare(run, text):
        # "It beats A and B by 3% and 4%" pairs them without saying so.
        close = " and " in " ".join(["", *before.split()[-_LONGEST_NOUN_PHRASE:]])
        stretches = [before] if close else [re.split(r"[;.] |, (?:while|and|with)\b", after)[0]]
    else:
        return None
    for stretch in stretches:
        if items := _last_list(stretch, len(run)):
            own = items.pop(run.index(quantity))
            return own, items
    return "", []


def _is_bare(run: Sequence[Quantity], text: str) -> bool:
    """Whether like numbers follow each other with no word of their own between them."""
    return all(
        _alike(first, second)
        and second.place == "alone"
        and re.fullmatch(r"(?:,|,? and|/) ?[+~]?", text[first.end : second.start])
        for first, second in pairwise(run)
    )


def _run(quantity: Quantity, found: Iterable[Quantity], text: str) -> Sequence[Quantity]:
    """The list of bare numbers that this one is in."""
    runs: list[list[Quantity]] = []
    for other in found:
        between = text[runs[-1][-1].end : other.start] if runs else ""
        if re.fullmatch(r"(?: \w{1,12})?(?:,|,? and|/) ?(?:up to )?[+~]?", between):
            runs[-1].append(other)
        else:
            runs.append([other])
    return next(run for run in runs if quantity in run)


def _last_list(text: str, length: int) -> list[str] | None:
    joints = list(_CONJUNCTION.finditer(text))
    if not joints:
        return None
    items = text[: joints[-1].start()].split(", ")[1 - length :]
    last = _PREPOSITION.split(text[joints[-1].end() :].split(",")[0].strip(), maxsplit=1)
    closing = " ".join((last[0] or last[-1]).split(" that ")[0].split()[:4])
    opening = _PREPOSITION.split(items[0])[-1].split()[-max(2, len(closing.split())) :]
    # Where the first item is shorter, the rest of the last one is said of both.
    closing = " ".join(closing.split()[: max(1, len(opening))])
    return [" ".join(opening), *items[1:], closing] if len(items) == length - 1 else None

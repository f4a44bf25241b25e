"""The quantities in a text, each with its unit and the words that limit it."""

import functools
import math
import re
from dataclasses import dataclass, replace
from typing import Literal

Unit = Literal["percent", "points", "times", "plain"]
Bound = Literal["exact", "about", "at most", "at least"]

_ONES = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen "
    "fifteen sixteen seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SPELLED = {word: value for value, word in enumerate(_ONES.split())}
_SPELLED |= {word: 10 * tens for tens, word in enumerate(_TENS.split(), 2)}
_MULTIPLES: dict[str, tuple[float, Unit]] = {
    "twice": (2, "times"),
    "doubl": (2, "times"),
    "tripl": (3, "times"),
    "half": (50, "percent"),
    "halv": (50, "percent"),
}
_SCALES = {"hundred": 1e2, "k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "b": 1e9}
_SCALES |= {"billion": 1e9, "t": 1e12, "trillion": 1e12, "万": 1e4, "亿": 1e8}

_DIGITS = (
    r"(?:\d{1,3}(?:[, ]\d{3}(?!\d)){1,5}|\d{1,18})(?:\.\d{1,18})?(?:e[-+]?\d{1,2})?|\.\d{1,18}"
)
_WORDS = (
    rf"(?:{_TENS.replace(' ', '|')})(?:-(?:{_ONES.replace(' ', '|')}))?|{_ONES.replace(' ', '|')}"
)
_QUANTITY = re.compile(
    rf"(?<![A-Za-z\d])(?:(?P<digits>{_DIGITS})|(?i:(?P<words>{_WORDS})(?!-shot|-sum)))"
    r"(?P<scale>[kKMBT](?![A-Za-z])|[ -](?:hundred|thousand|[mb]illion|trillion)\b| ?[万亿])?\+?"
    r"(?:(?P<points>[ -]?(?:(?:absolute|percentage|%|[A-Z]\w{1,9})[ -]){0,2}(?:points?|pp|pts)\b)"
    r"|(?P<percent> ?(?:[%％]|per ?cent\b))"
    r"|(?P<times> ?(?:[×✕倍]|[xX](?![A-Za-z\d])|times\b)|-?fold\b)"
    r"|(?:[mnμ]?s|[KMGT]i?B|[kMG]?Hz|[kmcn]?m|[km]?g|h|dB|fps)\b|(?![A-Za-z\d]|\.\d))"
    r"|(?i:\b(?P<multiple>twice|half|(?:doubl|tripl|halv)(?:es|ed|ing))\b(?!-))"
    # Digits inside a name, such as Qwen2.5-3B or pass@8, are the name's.
    r"|[A-Za-z\d]+(?:[-‑.@^_][A-Za-z\d]+)*"
)
_ENUMERATOR = re.compile(r"(?:^|[\s(])\d\)")
_FILLER = r"(?: ?(?:an?|the|about|around|roughly|nearly|approximately|only|just|[~≈+$]))* ?$"
_BOUNDS_BEFORE: dict[Bound, re.Pattern[str]] = {
    "at most": re.compile(
        r"(?:\b(?:up[ -]to|as (?:much|many|high|large|fast) as|at (?:most|best)|no more than"
        r"|(?:less|fewer) than|under|below|within|(?:max(?:imum|imal)?|peak\w{0,3}|largest)"
        rf"(?: [\w-]{{1,20}}){{0,3}}?)|[<≤]){_FILLER}",
        re.IGNORECASE,
    ),
    "at least": re.compile(
        r"(?:\b(?:at least|(?:more|greater|higher) than|over|above|exceed\w{0,3}|upwards of"
        rf"|in excess of|no (?:less|fewer) than|as (?:little|few|low) as)|[>≥]){_FILLER}",
        re.IGNORECASE,
    ),
    "about": re.compile(
        r"(?:\b(?:about|around|roughly|nearly|almost|approx(?:imately|\.)|close to|some)"
        rf"|[~≈∼]){_FILLER}",
        re.IGNORECASE,
    ),
}
_BOUNDS_AFTER: dict[Bound, re.Pattern[str]] = {
    "at most": re.compile(
        r"(?: [a-z]{1,20}){0,3},? (?:at (?:most|best)|in the best case|or less)\b"
    ),
    "at least": re.compile(r" or (?:more|higher|better)\b"),
}
_RANGE = re.compile(r" ?[-–—~] ?| to ")
_COORDINATED = re.compile(r"(?:[^,;]{0,60}(?:,| and| or|, and)|/) ?(?:by |an? )?[+~]?")
_LOOK_BACK = 60


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    text: str
    value: float
    step: float
    """The size of its last written digit: 0.1 for 21.3, and 1000 for 17,000."""
    unit: Unit
    spelled: bool
    bound: Bound = "exact"
    limit: str = ""
    """The words that set the bound."""
    place: Literal["alone", "low", "high", "from", "to"] = "alone"
    """Its place in a range (3 to 13) or in a change (from 256 to 24)."""
    follows: bool = False
    """Whether it is listed after a like quantity, whose qualifiers then cover it too."""


@functools.lru_cache(maxsize=2048)
def quantities(text: str) -> tuple[Quantity, ...]:
    found: list[Quantity] = []
    for match in _QUANTITY.finditer(text):
        enumerates = _ENUMERATOR.match(text, max(0, match.start() - 1))
        if not enumerates and (match["digits"] or match["words"] or match["multiple"]):
            quantity = _bounded(_read(match), text)
            found[-1:] = _joined(found[-1], quantity, text) if found else [quantity]
    return tuple(found)


def same_value(first: Quantity, second: Quantity) -> bool:
    return math.isclose(first.value, second.value)


def _read(match: re.Match[str]) -> Quantity:
    units: tuple[Unit, ...] = ("points", "percent", "times")
    unit: Unit = next((unit for unit in units if match[unit]), "plain")
    step = 1.0
    if match["multiple"]:
        word = match["multiple"].lower()
        value, unit = (
            _MULTIPLES.get(word) or _MULTIPLES[word[:-3] if word[-1] == "g" else word[:-2]]
        )
        step = 10 if unit == "percent" else 1
    elif match["words"]:
        value = sum(_SPELLED[word] for word in match["words"].casefold().split("-"))
    else:
        digits = re.sub("[, ]", "", match["digits"])
        value = float(digits)
        _, point, decimals = digits.partition(".")
        step = 10.0 ** (-len(decimals) if point else len(digits) - len(digits.rstrip("0")))
    scale = _SCALES[match["scale"].strip(" -").lower()] if match["scale"] else 1
    spelled = not match["digits"]
    return Quantity(*match.span(), match[0], value * scale, step * scale, unit, spelled)


def _bounded(quantity: Quantity, text: str) -> Quantity:
    before = text[max(0, quantity.start - _LOOK_BACK) : quantity.start]
    found = [(bound, pattern.search(before)) for bound, pattern in _BOUNDS_BEFORE.items()]
    found += [(bound, p.match(text, quantity.end)) for bound, p in _BOUNDS_AFTER.items()]
    for bound, match in found:
        if match is None:
            continue
        # "Over 5 benchmarks" and "under three settings" count things; they bound nothing.
        counts = quantity.unit == "plain" and quantity.value < 20 and quantity.step >= 1
        if not (counts and match[0].lower().startswith(("over", "under", "within", "some"))):
            return replace(quantity, bound=bound, limit=match[0].strip(" ,+"))
    if "+" in quantity.text:
        return replace(quantity, bound="at least", limit="over")
    return quantity


def _joined(first: Quantity, second: Quantity, text: str) -> list[Quantity]:
    """Two neighbours, with what a range, a change or a list makes them share."""
    between = text[first.end : second.start]
    before = text[max(0, first.start - _LOOK_BACK) : first.start].lower()
    spans = re.search(
        r"\b(?:(?:rang|var|span|scal)\w{1,5}(?: \w{1,20}){0,2} from|between) \+?$", before
    )
    if (
        not spans
        and re.search(r"\bfrom \+?$", before)
        and re.fullmatch(r"(?: \w+)? to \+?", between)
    ):
        return [_with_unit(replace(first, place="from"), second), replace(second, place="to")]
    if (_RANGE.fullmatch(between) or (spans and between == " and ")) and first.unit in (
        "plain",
        second.unit,
    ):
        low = _with_unit(replace(first, place="low"), second)
        return [low, replace(second, place="high", bound=first.bound, limit=first.limit)]
    if between in (" and ", "/"):
        first = _with_unit(first, second) if not first.spelled else first
    measured = second.unit != "plain" or second.step < 1
    if measured and first.unit == second.unit and _COORDINATED.fullmatch(between):
        second = replace(second, follows=True)
        if second.bound == "exact" and first.bound == "at most":
            second = replace(second, bound=first.bound, limit=first.limit)
    return [first, second]


def _with_unit(quantity: Quantity, other: Quantity) -> Quantity:
    return replace(quantity, unit=other.unit) if quantity.unit == "plain" else quantity

"""The names in a paper: methods, data sets and acronyms, and whether it introduces them."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

NAMES_VERSION = 1
"""Raise this when the rules change, and every library finds its names again."""

WORD = re.compile(r"[A-Za-z0-9Ͱ-Ͽ²³À-ÖØ-öø-ÿ]+(?:[-‑–.^_][A-Za-z0-9Ͱ-Ͽ²³À-ÖØ-öø-ÿ]+)*\+*")
_NAME = r"(?:[A-Z0-9Ͱ-Ͽ]|[a-z]{1,8}-?[A-Z])[\w+^-]{0,30}(?:\.\d+\w{0,9})?"
_PHRASE = rf"{_NAME}(?: (?:(?:of|and|for|with|via|from|in|to) )?{_NAME}){{0,7}}(?: v\d)?"
_PRESENTS = (
    r"(?:We|we|paper|work|authors|study) (?:\w{1,20} ){0,2}?"
    r"(?:propose|introduce|present|develop|release|design|construct|build|create|curate)s?"
)
_CALLS = r" (?:called|named|dubbed(?: as)?|termed|coined|we (?:call|term|name)(?: it| this)?)"
_OPENING = re.compile(_PRESENTS)
_NAMED = re.compile(
    rf"(?:{_PRESENTS}(?: the)?|{_CALLS}) [“\"']?({_PHRASE})[”\"']?(?: ?\(({_NAME})\))?"
)
_DESCRIBED = (
    re.compile(rf"{_PRESENTS} (?:an? [^.(),]{{3,60}}, )?(?:(?! to )[^.(),]){{3,110}}\(({_NAME})\)"),
    re.compile(rf"{_PRESENTS} {_NAME} and (?:[a-z]{{1,20}} ){{0,3}}({_NAME}),"),
    re.compile(rf"{_PRESENTS} an? [^.,]{{3,110}}, ({_NAME})(?:,| that| which| to| for|\.)"),
)
_OWNED = re.compile(
    r"(?:Our|our|The proposed|the proposed|The resulting|the resulting) (?:\w{1,20} )?"
    r"(?:method|model|approach|framework|system|algorithm|benchmark|dataset),? "
    rf"[“\"]?({_PHRASE})(?: ?\(({_NAME})\))?"
)
_CAPITAL = re.compile("[A-Z]")
_ACRONYM = re.compile(rf"\(({_NAME})\)")
_EXPANSION = re.compile(r"\(([A-Za-z][\w -]{8,90})\)")
_NOT_KEY = re.compile(r"[^\w+]+|_")
_ASCII_NOT_KEY = bytes(code for code in range(128) if _NOT_KEY.match(chr(code)))
_LONGEST_TITLE_NAME = 4


@dataclass(frozen=True)
class Name:
    key: str
    text: str
    introduced: bool
    expansion: str | None = None


def name_key(text: str) -> str:
    """What all spellings of a name share: Alpaca-Eval, AlpacaEval and alpaca eval."""
    if text.isascii():
        return text.lower().encode().translate(None, _ASCII_NOT_KEY).decode()
    return _NOT_KEY.sub("", unicodedata.normalize("NFKD", text).casefold())


@functools.lru_cache(maxsize=8192)
def looks_like_name(word: str) -> bool:
    """True for OPPO, SimPO and Mamba2; false for Learning, Self-Supervised and 7B."""
    if word.isalpha() and word[1:].islower():
        return False
    if sum(char.isalpha() for char in word) < 2 and not word[:1].isupper():
        return False
    parts = re.split(r"[-‑–]", word)
    inner_capital = any(char.isupper() for part in parts for char in part[1:])
    if len(parts) == 2 and word[0].isupper() and parts[1] in ("Eval", "Bench", "Net", "Gym"):
        return True
    numbered = word[0].isupper() and any(char.isdigit() or char == "+" for char in word)
    return inner_capital or numbered


def paper_names(title: str, abstract: str) -> list[Name]:
    """Every name in a paper, once."""
    expansions = dict(_expansions(abstract))
    introduced = {name_key(text): text for text in introduced_names(title, abstract)}
    for key in [key for key in introduced if key in expansions]:
        introduced.setdefault(name_key(expansions[key]), expansions[key])
    cased = dict.fromkeys(itertools.filterfalse(str.islower, f"{title} {abstract}".split()))
    words = dict.fromkeys(WORD.findall(" ".join(filter(_CAPITAL.search, cased))))
    mentioned = {name_key(word): word for word in words if looks_like_name(word)}
    return [
        Name(key, text, key in introduced, expansions.get(key))
        for key, text in (mentioned | introduced).items()
        if len(key) > 1
    ]


def introduced_names(title: str, abstract: str) -> list[str]:
    """The names that a paper presents as its own, the most likely first."""
    found = list(_title_names(title, abstract))
    for match in _introductions(abstract):
        for group in reversed([group for group in match.groups() if group]):
            # "We propose LLM-based agents" introduces no name.
            adjective = re.search(r"-[a-z]+$", group) and " " not in group
            follows = re.match(r" (?!to |for |that |which |as )[a-z]", abstract[match.end() :])
            general = group.endswith("s") and group[:-1].isupper()
            if not group[0].isupper() and not looks_like_name(group.split()[0]):
                continue
            if not (adjective and follows) and not general and len(name_key(group)) > 1:
                found.append(group)
    return list({name_key(text): text for text in reversed(found)}.values())[::-1]


def _introductions(abstract: str) -> Iterator[re.Match[str]]:
    yield from _NAMED.finditer(abstract)
    # These patterns open alike, and scanning for the opening is most of their cost.
    openings = [match.start() for match in _OPENING.finditer(abstract)]
    for pattern in _DESCRIBED:
        yield from filter(None, (pattern.match(abstract, start) for start in openings))
    yield from _OWNED.finditer(abstract)


def _title_names(title: str, abstract: str) -> Iterator[str]:
    head, colon, _ = title.partition(":")
    if acronym := _ACRONYM.search(head):
        head = head[: acronym.start()]
        yield from [acronym[1]] if colon else []
    words = head.split()
    if not colon or not 0 < len(words) <= _LONGEST_TITLE_NAME:
        return
    # "Beyond Accuracy: ..." is a slogan. A name comes back in the abstract, or looks like one.
    if len(words) == 1 or head.endswith("+") or name_key(head) in name_key(abstract):
        yield head.strip()


def _expansions(abstract: str) -> Iterator[tuple[str, str]]:
    for match in _ACRONYM.finditer(abstract):
        before = abstract[max(0, match.start() - 120) : match.start()].rstrip()
        if looks_like_name(match[1]) and (long := _long_form(match[1], before)):
            yield name_key(match[1]), long
    for match in _EXPANSION.finditer(abstract):
        for short in WORD.findall(abstract[max(0, match.start() - 32) : match.start()])[-1:]:
            if looks_like_name(short) and " " in match[1] and _long_form(short, match[1]):
                yield name_key(short), match[1]


def _long_form(short: str, before: str) -> str | None:
    """The shortest run of closing words that spells `short` (Schwartz and Hearst's rule)."""
    letters = [char for char in short.lower() if char.isalnum()]
    lowered = before.replace("İ", "I").lower()  # The one letter that grows when lowered.
    at = len(before)
    for index in range(len(letters) - 1, -1, -1):
        at = lowered.rfind(letters[index], 0, at)
        while index == 0 and at > 0 and lowered[at - 1].isalnum():
            at = lowered.rfind(letters[0], 0, at)
        if at < 0:
            return None
    long = before[at:]
    fits = 1 < len(long.replace("-", " ").split()) <= len(letters) + 4
    return long if fits and not re.search(r"[.;()]", long) else None

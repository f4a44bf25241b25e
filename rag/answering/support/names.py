"""Every name in a claim must be the paper's: no other data set, model or method."""

import functools
import re

from rag.answering.support.numbers import quantities
from rag.answering.support.words import TOKEN, is_content, parts, stem, terms
from rag.text.names import looks_like_name, name_key

_LONGEST_NAME = 6
_PIECE = re.compile(r"[^\W_]+(?:\.\d+[^\W_]*)*")
_ACRONYM = re.compile(r"[a-z]{0,3}[A-Z]{2,6}s?")
_MIXED_ACRONYM = re.compile(r"(?:[A-Z][a-z]{0,2}){2,6}")
_CAPITALISED_WORDS = re.compile(r"\b[A-Z][a-z]+(?:[ -][A-Z][a-z]+){2,5}\b")


def names_in(claim: str) -> list[str]:
    """Words such as GSM8K, pass@8 and 3D, and any with a capital inside the sentence."""
    numbers = [range(quantity.start, quantity.end) for quantity in quantities(claim)]
    return [
        token[0]
        for token in TOKEN.finditer(claim)
        if not any(token.start() in number for number in numbers)
        and _is_name(token[0], claim[: token.start()])
    ]


def unknown_names(claim: str, text: str) -> list[str]:
    """The claim's names that the text lacks. Where the text has WHO, its three words are known."""

    def shortened(words: re.Match[str]) -> str:
        acronym = "".join(filter(str.isupper, words[0].removeprefix("The ")))
        return acronym if len(acronym) > 2 and re.search(rf"\b{acronym}s?\b", text) else words[0]

    names = names_in(_CAPITALISED_WORDS.sub(shortened, claim))
    return [name for name in names if not mentions(text, name)]


def _is_name(word: str, before: str) -> bool:
    if len(word) < 2 or not is_content(word) or _is_defined(word, before):
        return False
    opens = before.rstrip()[-1:] in ':."“'
    return looks_like_name(word) or _has_digit(word) or (word[0].isupper() and not opens)


def _is_defined(word: str, before: str) -> bool:
    """True in "folic acid (FA)": the claim's own short form adds nothing to its words."""
    letters = re.sub(r"\d|s$", "", word).lower()
    if not before.endswith("(") or len(letters) < 2:
        return False
    return _initials(before[:-1]).endswith(letters) or _abbreviates(word, before)


def _abbreviates(name: str, text: str) -> bool:
    """True for LoRA and "low-rank adaptation", and for MoE and "mixture of experts"."""
    bare = name.removesuffix("s")
    if bare.isupper() or not _MIXED_ACRONYM.fullmatch(bare):
        return False
    words = [
        rf"(?:{piece}[a-z]*|{piece[0]}[a-z]+[ -]of)" if piece[1:] == "o" else f"{piece}[a-z]+"
        for piece in re.findall(r"[A-Z][a-z]*", bare)
    ]
    return bool(re.search(rf"\b{'[ -]'.join(words)}", text, re.IGNORECASE))


def mentions(text: str, name: str) -> bool:
    """Whether the text has the name in any spelling, or the words that an acronym stands for."""
    if spells(text, name) or _abbreviates(name, text):
        return True
    pieces = parts(name)
    if len(pieces) == 1:
        if _ACRONYM.fullmatch(name):
            bare = name.removesuffix("s")
            # An mRNA is an RNA.
            return bare.lower() in _initials(text) or bool(
                re.search(rf"\b[a-z]{{1,3}}{bare}s?\b", text)
            )
        return not looks_like_name(name) and not _has_digit(name) and stem(name) in terms(text)
    # "CLIP-based" and "anti-GPT-4" are about CLIP and GPT-4.
    if pieces[-1].isalpha() and pieces[-1].islower():
        rest = "-".join(pieces[:-1])
        return rest.isdigit() or mentions(text, rest)
    if pieces[0].isalpha() and pieces[0][1:].islower() and looks_like_name(pieces[1]):
        return stem(pieces[0]) in terms(text) and mentions(text, "-".join(pieces[1:]))
    # The parts of Qwen3-8B could come from Qwen3-4B and Llama-8B.
    return not _has_digit(name) and all(mentions(text, piece) for piece in pieces)


def spells(text: str, name: str) -> bool:
    """Whole words only: GPT-4o does not spell GPT-4."""
    key = name_key(name).rstrip("+")
    plus = "++" not in name or "++" in text
    return plus and not _keys(text).isdisjoint({key, f"{key}s", key.removesuffix("s")})


def _has_digit(word: str) -> bool:
    return any(char.isdigit() for char in word)


@functools.lru_cache(maxsize=64)
def _keys(text: str) -> frozenset[str]:
    pieces = [name_key(piece) for piece in _PIECE.findall(text)]
    lengths = range(1, _LONGEST_NAME + 1)
    return frozenset("".join(pieces[at : at + n]) for at in range(len(pieces)) for n in lengths)


def _initials(text: str) -> str:
    """First letters, with a gap wherever a phrase is interrupted."""
    pieces = re.findall(r"[^\W_]+|[.,;:()]", text.lower())
    return "".join(piece[0] if is_content(piece) else " " for piece in pieces if piece != "of")

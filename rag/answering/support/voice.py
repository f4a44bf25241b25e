"""Rewords an abstract's "we" and "our method", so that the model knows whose claim it reads."""

import re
from collections.abc import Sequence

from rag.answering.support.names import spells
from rag.answering.support.source import Line, Source
from rag.answering.support.words import terms

_THING = (
    r"(?:method|approach|framework|model|system|algorithm|technique|benchmark|dataset|pipeline)"
)
_WRITERS = r"(?:authors|researchers|paper|study|work|abstract|text|article)"
_OPENER = re.compile(
    r"^(?:In (?:this|the present) (?:paper|work|study)|To this end|Here|Specifically|Moreover"
    r"|Furthermore|Finally|Additionally|In addition|Notably|Overall|Yes|No"
    r"|To (?:address|tackle|overcome) (?:this|these)(?: \w+)?), "
)
_REPORTS = re.compile(
    rf"^(?:(?:According to|In) th(?:e|is) (?:[\w+-]+ )?{_WRITERS}, "
    rf"|Th(?:e|is) (?:[\w+-]+ )?{_WRITERS}(?: of [\w+-]+)? (?:also )?(?:find|found|show|report"
    r"|state|say|conclude|observe|note|demonstrate|argue|claim|mention)(?:s|ed|d)? that,? )"
)
_SHOWS = re.compile(
    r"^(?:We|(?:Our |The )?(?:\w+ )?(?:[Ee]xperiments|[Rr]esults)) (?:\w+ )?"
    r"(?:show|find|demonstrate) that "
)
_OURS = re.compile(
    rf"\b(?:[Oo]ur(?: proposed)?|[Tt]he proposed|^This) {_THING}\b(?![ ,(]+[A-Z])"
    r"|^It\b(?! is \w+ (?:to|that)\b)"
)
# "We" and its verb, with an adverb between them if there is one.
_WE_DO = re.compile(r"\b[Ww]e ((?:\w+ly|also|first|further|then|thus|now) )?(\w+)")
_PRESENTS = ("propose", "introduce", "present", "develop")
_THE_WRITERS = re.compile(rf"\b[Tt]h(?:e|is) {_WRITERS}\b")
_IRREGULAR = {"have": "has", "are": "is", "were": "was"}
_UNCHANGING = re.compile(r"\w+[^e]ed|can|could|may|might|must|should|will|would|found|built|did")
_WORD_OR_SIGN = re.compile(r"\d+(?:[.,]\d+)*|[^\W_]+|[^\s\w.,;:'\"“”‘’()-]|(?<!\w)-(?=\d)")


def plain_claim(claim: str) -> str:
    """The claim without "The authors show that", which asserts nothing more."""
    return _capitalised(_REPORTS.sub("", _OPENER.sub("", claim.strip())))


def premise(lines: Sequence[Line], claim: str, source: Source, *, titled: bool = False) -> str:
    text = " ".join(
        line.text if line.background else _reworded(line.text, claim, source) for line in lines
    )
    name = _name_in(claim, source)
    if titled and source.title:
        text = f"{source.title.rstrip('.')}. {text}"
    return f"This is about {name}. {text}" if name and not spells(text, name) else text


def is_copy(claim: str, line: Line, source: Source) -> bool:
    """True if the claim is the whole line, at most put into the third person."""
    bare = _OPENER.sub("", line.text)
    forms = [bare, _capitalised(_SHOWS.sub("", bare))]
    if not line.background:
        forms += [_reworded(form, claim, source) for form in forms]
    return _wording(claim) in map(_wording, forms)


def _wording(text: str) -> list[str]:
    """Equal for two sentences that differ only in case, punctuation and agreement."""
    words = _WORD_OR_SIGN.findall(text)
    return [word.lower().removesuffix("s") for word in words]


def _name_in(claim: str, source: Source) -> str | None:
    """The method's name as the claim has it, or its true name if the claim may give it another."""
    stranger = not terms(claim.split(" ")[0]) <= source.terms
    fallback = source.aliases[0] if source.aliases and stranger else None
    return next((name for name in source.aliases if spells(claim, name)), fallback)


def _reworded(sentence: str, claim: str, source: Source) -> str:
    text = _capitalised(_OPENER.sub("", sentence))
    name = _name_in(claim, source)
    writers = _THE_WRITERS.search(claim)
    if name:
        text = _OURS.sub(lambda _: name, text)

    def third_person(we: re.Match[str]) -> str:
        adverb, verb = we[1] or "", we[2]
        doer = writers[0].lower() if writers else "the authors"
        if name and not writers and verb not in _PRESENTS:
            doer = name
        plural = doer.endswith(("authors", "researchers"))
        return f"{doer} {adverb}{verb if plural else _singular(verb)}"

    text = _WE_DO.sub(third_person, text)
    owner = f"{name}'s" if name else "the"
    text = re.sub(r"\b[Oo]ur (?=(\S+))", lambda our: "" if our[1] == name else f"{owner} ", text)
    return _capitalised(text)


def _singular(verb: str) -> str:
    if verb in _IRREGULAR or _UNCHANGING.fullmatch(verb):
        return _IRREGULAR.get(verb, verb)
    if re.search(r"[^aeiou]y$", verb):
        return f"{verb[:-1]}ies"
    return f"{verb}es" if re.search(r"(?:[sxzo]|[cs]h)$", verb) else f"{verb}s"


def _capitalised(text: str) -> str:
    """With a capital first, unless it opens with a name such as vLLM."""
    return text[:1].upper() + text[1:] if text.split(" ")[0].islower() else text

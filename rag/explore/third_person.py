"""Turns an abstract's sentence into a line about its paper, by changing only who speaks."""

import re

from rag.answering.roles import own_name
from rag.paper import Paper

_HERE = r"(?:in )?(?:this|the present|our) (?:paper|work|study|article)"
_BACK = r"\b(?:this|these|that end|them|it|such|those|the above|the gaps?|both)\b"
# Only words that point back at an earlier sentence are dropped, never a condition.
_LEAD_IN = re.compile(
    rf"^(?:(?:(?:to|towards?|motivated|inspired|building|based|guided|leveraging|drawing|given"
    rf"|following|in light|informed|with|from|for|addressing)\b(?=[^,]{{0,60}}{_BACK})"
    r"(?![^,]{0,90}\b(?:we|authors|paper|work)\b)[^,]{1,90},"
    rf"|(?:{_HERE}(?=,| we)|here|thus|therefore|hence|specifically|first|finally|further(?:more)?"
    r"|moreover|additionally|in addition|in response|consequently|accordingly|instead|however"
    r"|in contrast|overall|notably|in particular|concretely|as a (?:result|remedy|solution)"
    r"|to \w+ (?:this|these)(?: \w+)?(?= we)|then|next|second)\b,?) )+",
    re.IGNORECASE,
)
_ORIGIN = re.compile(
    r"(?<! is)(?<! are)(?<!ly)(?<!,) (?:derived from|based on|built on|inspired by) "
    r"(?:this|these) \w+(?=, which| that)"
    r"|(?<!ed)(?<!able) to (?:overcome|address|tackle|solve|fill|bridge) "
    r"(?:this|these)(?: \w+)?(?=\.$)"
)
_ADVERB = r"(?:(?:therefore|thus|then|further|also|first|hence|instead) )?"
_PRESENTS = re.compile(
    rf"(?:(?:To|Motivated|Inspired) [^;:]{{3,160}}?, )?(?:we|{_HERE}|the (?:authors|paper)) "
    rf"{_ADVERB}(?:propose|introduce|present|develop|design|release|build)s? (.+)",
    re.IGNORECASE,
)
_NAME = r"(?P<name>(?!an? |two |three )[^,:—]{2,110}?)"
_BREAK = r"(?:[,:] | ?[—–] ?| -{1,2} )"
# Each shape of what is presented, and what to say after its name.
_SHAPES = {
    rf"{_NAME}{_BREAK}which (?P<rest>.+)": r"\g<rest>",
    rf"{_NAME}{_BREAK}(?P<rest>(?:an?|the) .+)": r"is \g<rest>",
    r"(?P<name>[^\s,]+|[A-Z][^,]{2,90}\)) (?P<rest>(?:to|for) .+)": r"is designed \g<rest>",
    r"(?P<kind>an? [^,]{3,90}?)(?:,? (?:called|named|termed|dubbed)|,) "
    rf"{_NAME},? (?P<rest>(?:that|which|for) .+)": r"is \g<kind> \g<rest>",
}
# "We propose X, a method, and show that ..." cannot become "X is a method, and show that ...".
_SECOND_VERB = re.compile(
    r"(?:, and|\band) (?:\w+ly |then |also )?(?:show|prove|demonstrate|use|apply|evaluate|provide"
    r"|find|derive|develop|propose|introduce|present|release|train|conduct|establish|build)s?\b"
    r"|, and (?:an?|the|[A-Z]\S+,) |, (?:along|together) with|, to \w+"
)
_WE = re.compile(rf"\b(?:[Ww]e|[Tt]he authors)\b(?!['’]s| of) ?{_ADVERB}")
_THE_WORK = re.compile(r"\b(?:[Tt]his|[Tt]he(?: present)?|[Oo]ur) (?:paper|work|study|article)\b")
_OUR = re.compile(r"\b[Oo]ur\b")
_FIRST_PERSON = re.compile(r"\b(?:[Ww]e|[Oo]urs?|us|ourselves)\b")
_THIRD = {"we": "they", "our": "their", "ours": "theirs", "us": "them", "ourselves": "themselves"}
# What follows these adds to a claim and does not limit it, so the claim holds without it.
_ADDITION = re.compile(
    r", (?:which|thereby|where(?:by|in)|(?!(?:assum|provid|exclud|depend)ing)[a-z]{3,}ing) |; "
    r"| (?:by [a-z]+ing|through|via|while [a-z]+ing) "
)
_DANGLING = re.compile(
    r"\b(?:this|these|such(?! as| that)|the above)\b(?! (?:paper|work|study|article))", re.I
)
_LEAST_WORDS = 6


def attributed(sentence: str, paper: Paper, *, again: bool = False, brief: bool = False) -> str:
    """The sentence with its paper as the subject. `again` follows a line on the same paper."""
    text = _ORIGIN.sub("", _LEAD_IN.sub("", sentence))
    name = own_name(paper)
    if name and not again and (direct := _name_first(text, name, brief=brief)):
        return direct
    work = f"“{paper.title}”"
    if name and name in paper.title:
        work = f"the {name} paper"
    elif brief and len(head := paper.title.partition(":")[0]) > 12:
        work = f"“{head}”"
    authors = "the authors" if again else _authors(paper) or f"the authors of {work}"
    work = "the paper" if again else work
    if _WE.search(text):
        line = _swapped(_WE, f"{authors} ", text)
    elif _THE_WORK.search(text):
        line = _swapped(_THE_WORK, work, text)
    elif _OUR.search(text):
        line = _swapped(_OUR, "their" if again else f"{name or work}'s", text)
    elif again or (name and name in text):
        line = _third(text)
    else:
        line = f"{authors} write: “{sentence}”"
    return _opened(line)


def _name_first(text: str, name: str, *, brief: bool) -> str | None:
    """Turns "We propose X, which filters ..." into "X filters ..."."""
    if not (presented := _PRESENTS.fullmatch(text)):
        return None
    for shape, predicate in _SHAPES.items():
        if not (match := re.fullmatch(shape, presented[1])):
            continue
        subject, rest = match["name"], match.expand(predicate)
        named = subject.removeprefix("the ").startswith(name) or f"({name})" in subject
        tangled = _FIRST_PERSON.search(rest) or _SECOND_VERB.search(rest) or "—" in rest
        if named and not tangled and subject.count("(") == subject.count(")"):
            both = re.fullmatch(r"(.+) \((.+)\)", subject)
            return _opened(f"{min(both.groups(), key=len) if brief and both else subject} {rest}")
    return None


def dangles(sentence: str) -> bool:
    """Whether it points at an earlier sentence, as "derived from this formulation" does."""
    return bool(_DANGLING.search(_ORIGIN.sub("", _LEAD_IN.sub("", sentence))))


def _swapped(speaker: re.Pattern[str], subject: str, text: str) -> str:
    """The subject is put in last, as a title may have a "We" of its own."""
    before, after = speaker.split(text, maxsplit=1)
    return f"{_third(before)}{subject}{_third(after)}"


def _third(text: str) -> str:
    def swap(word: re.Match[str]) -> str:
        third = _THIRD[word[0].lower()]
        return third.capitalize() if word[0].istitle() else third

    return _FIRST_PERSON.sub(swap, text)


def _opened(line: str) -> str:
    first = line.partition(" ")[0]
    return line[:1].upper() + line[1:] if first.islower() else line


def _authors(paper: Paper) -> str | None:
    """Only a plural subject, so that no verb has to change."""
    names = [name.partition(",")[0] if "," in name else name.split()[-1] for name in paper.authors]
    if len(names) < 2:
        return None
    return f"{names[0]} et al." if len(names) > 2 else " and ".join(names)


def clipped(sentence: str, times: int) -> str:
    """The sentence without its last so many added clauses. One with a figure stays whole."""
    opening = len(sentence) - len(_LEAD_IN.sub("", sentence))
    speaker = _WE.search(sentence) or _THE_WORK.search(sentence)
    opening = max(opening, speaker.start() if speaker else 0)
    cuts = [
        kept
        for mark in _ADDITION.finditer(sentence, opening)
        if _plain_words((kept := sentence[: mark.start()].rstrip(","))[opening:]) >= _LEAST_WORDS
        if kept.count("(") == kept.count(")") and kept.count("$") % 2 == kept.count("—") % 2 == 0
        if not re.search(r"\d ?[%×]|\b(?:not|no|only|cannot|that|which|and)(?: \w+)?$", kept)
        if mark[0][0] in ",;" or len(re.split(r"\b(?:which|that) ", kept)[-1].split()) > 3
        if not re.search(r"\b(?:not|only|cannot|never)\b", kept) or mark[0][0] in ",;"
    ]
    return cuts[-min(times, len(cuts))] if cuts and times > 0 else sentence


def _plain_words(text: str) -> int:
    """A long name says nothing of what a paper does, so its words do not count."""
    return sum(word.islower() for word in text.split())

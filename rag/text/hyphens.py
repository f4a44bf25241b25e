"""Words that a PDF's line ends broke: "ca- nary" is one word, "ground- truth" a compound."""

import re
from collections import Counter

_BREAK = re.compile(r"-(?<=[^\W_]-)(\s{1,20})(?=([^\W_]{1,40})(-?))")
_WORD_BEFORE = re.compile(r"(-?)([^\W_]+)$")
_LONGEST_WORD = 40

# After these the hyphen is suspended ("pre- and post-training") or stands for a dash.
_FUNCTION_WORDS = frozenset(
    """and or nor to vs versus but as than through rather not the a an of in on with without for
    from by at is are was were which whose that this these we it its they their both either such
    where while when including und oder et ou y e o i""".split()
)
_ENDINGS = frozenset(
    """ing ings ed er ers est ly ness ment ments able ably ible ity ities ive ively al ally ual ize
    izes ized izing ization ation ations ful fully less ship ance ence ent ant ic ics ical ism ist
    ists ure ures ory ous ional ionally set sets base bases work works line lines point points mark
    marks light lights lighting lighted flow flows back stream put puts ever come fare""".split()
)
_COMPOUND_STARTS = frozenset(
    """self well non cross high low long short large small fine coarse real zero few one two three
    first second third single dual data task state ground open closed end black white human model
    domain context language vision text image token word sentence time cost world higher lower full
    half left right decision question problem rule knowledge user agent reward policy label sample
    memory parameter risk dose health age cell follow double meta semi quasi pseudo""".split()
)
_COMPOUND_ENDS = frozenset(
    """alpha beta gamma dependence negative positive treated deficient binding based driven aware
    specific level free like scale wise centric oriented related dependent independent agnostic
    guided grained tuning tuned trained training shot step time term world efficient effective
    intensive invariant induced mediated associated controlled supervised generated augmented
    conditioned weighted aligned grounded preserving making solving quality dimensional source truth
    order range resource language domain task class layer stage""".split()
)


def mend_hyphens(text: str) -> str:
    if "- " not in text and text.isprintable():
        return text
    known: Counter[str] = Counter()

    def mend(match: re.Match[str]) -> str:
        before = _WORD_BEFORE.search(text[max(0, match.start() - _LONGEST_WORD) : match.start()])
        if before is None:
            return match[0]
        if not known:
            words = re.findall(r"[\w-]+", text.lower())
            known.update(words)
            known.update(part for word in words if "-" in word for part in word.split("-"))
        joint = _joint(
            before[2],
            match[2],
            known,
            line_end="\n" in match[1] or "\r" in match[1],
            in_compound=bool(match[3]),
        )
        return match[0] if joint is None else joint

    return _BREAK.sub(mend, text)


def _joint(
    left: str, right: str, known: Counter[str], *, line_end: bool, in_compound: bool
) -> str | None:
    """What belongs between the two parts, or None to leave them apart."""
    if right in _FUNCTION_WORDS and not in_compound:
        return None
    plain = left.isalpha() and left[1:].islower() and right.isalpha() and right.islower()
    is_symbol = len(left) < 3 and (left[0].isupper() or not re.search("[aeiouy]", left))
    if not plain or (is_symbol and not line_end):
        # Within a line, "CD4- cells" and "Cl- channel" have a minus sign.
        return "-" if line_end else None
    left = left.lower()
    if f"{left}-{right}" in known:
        return "-"
    if left + right in known or right in _ENDINGS:
        return ""
    adverb = left.endswith("ly") and len(left) > 5
    compound = left in _COMPOUND_STARTS or right in _COMPOUND_ENDS or right in _FUNCTION_WORDS
    # A part that the text also uses elsewhere is a word of its own.
    repeated = len(left) > 4 and len(right) > 4 and max(known[left], known[right]) > 1
    return "-" if compound or adverb or repeated else ""

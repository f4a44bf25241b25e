"""Tells from its wording alone whether a message may be about the library or about a list.

An intent is a guess. Whoever acts on it may still find that it is an ordinary question.
"""

import re
from dataclasses import dataclass

WORKS = r"(?:papers?|abstracts|articles|studies|publications|works|submissions|ones)"
TRACKS = r"(?:orals|posters|spotlights)"
LIBRARY = (
    r"(?:(?:the|this|my|your|our) )(?:whole |entire )?(?:library|collection|corpus|conference)"
)
THESE = r"(?:these|those|them)"

_LONGEST = 600
_OPENING = re.compile(
    r"^(?:(?:ok|okay|now|then|and|so|also|great|good|nice|thanks|please|pls|actually|next"
    r"|(?:can|could|would|will) (?:you|u|we)|i(?:'d| would) like(?: you)? to|i want(?: you)? to"
    r"|let's|lets|help me|tell me(?= how many| which))[,.!]? )+",
    re.IGNORECASE,
)
_CLOSING = re.compile(r"(?:,? (?:please|pls|thanks|for me))?[ .!?]*$", re.IGNORECASE)
_NEXT_STEP = re.compile(r"(?<=[.?!;]) |,? (?:and then|then|and) (?=make|drop|add|save|write|comp)")

_THE_LIST = rf"(?:{THESE}|it|this|that|(?:the|this|that|my) (?:current |working )?(?:list|set))"
_TEXT = r"(?:it|this|that|the (?:draft|paragraph|text))"
_A_BIT = r"(?:(?:a (?:little )?bit|a little|much|even|slightly|still) )?"
_SHOW = r"(?:show|give|list|display)(?: me)?"
_WAYS = (
    r"(?:approaches|methods|techniques|strategies|themes|directions|trends|ideas|ways|topics"
    r"|lines of (?:work|research)|solutions|families of methods|research directions|areas)"
)
_CHIEF = (
    r"(?:main|major|key|different|common|current|existing|recent|various|leading|popular"
    r"|dominant|principal|typical|most common|broad|big|emerging)"
)
_THERE = r"(?:are there|exist|(?:have been|are being) (?:proposed|explored|tried|used|studied))"
_LITERATURE = r"(?:the )?(?:(?:recent|current|existing) )?(?:work|research|literature|papers)"
_ON = r"(?:on|about|of|in|for|into|regarding|around)"
_PROSE = (
    r"(?:(?:related|prior)[- ]works?(?: (?:paragraph|section|summary|draft|text|blurb))?"
    r"|(?:literature|lit) review(?: (?:paragraph|section))?|paragraph|draft|write-?up)"
)
_SIZED = r"(?:(?:an?|the|my|one) )?(?:(?:short|brief|concise|long|detailed|quick|single),? ){0,2}"
_LIKE = r"(?:(?:most |very )?(?:similar|related|close|closest|comparable) to|like|resembl\w+)"
_TABLE = r"(?:an? )?(?:(?:comparison|summary|side-by-side) )?table"

_WORDINGS = {
    "more": (
        rf"(?:{_SHOW} |any |load |see )?(?:some |a few |the )?(?:\d+ )?(?:more|next|rest)"
        rf"(?: \d+)?(?: page| results| {WORKS}| of {THESE})?",
        r"go on|continue|keep going|what else(?: is there)?|anything else|any others"
        r"|are there (?:any )?(?:more|others)",
    ),
    "shorter": (
        rf"(?:(?:make|keep) {_TEXT} )?{_A_BIT}(?:short|shorter|briefer|tighter|more concise"
        r"|more compact|less wordy)(?: still| version)?",
        rf"(?:shorten|condense|tighten|trim|cut|compress)(?: {_TEXT})?(?: down| up| a bit| more)?"
        r"|(?:(?:it's|that's|that is|still) )?too long",
    ),
    "longer": (
        rf"(?:make {_TEXT} )?{_A_BIT}(?:longer|more detailed|fuller)(?: still| version)?",
        rf"(?:expand|lengthen|extend|elaborate)(?: on)?(?: {_TEXT})?(?: a bit)?|too short"
        r"|(?:add |with |give )?more details?|(?:add|include) (?:the |their )?(?:results|numbers)",
    ),
    "undo": (r"undo(?: that| it)?|go back|revert(?: that)?|put (?:it|them) back",),
    "show": (
        rf"{_SHOW} {_THE_LIST}(?: all| again)?|which ones(?: are they)?|what(?:'s| is) (?:in|on) "
        r"(?:the|my) (?:list|working set)",
    ),
    "sets": (rf"(?:{_SHOW} |what are )?(?:my |the )?saved (?:sets|lists)|what have i saved",),
    "save": (
        rf"(?:save|store|remember|bookmark)(?: {_THE_LIST}(?: papers)?)? "
        r"(?:as|under(?: the name)?|with the name) (?P<it>.+)",
        rf"(?:call|name) (?:{THESE}|(?:the|this) (?:list|set)) (?P<it>.+)|save(?: {_THE_LIST})?",
    ),
    "column": (
        r"add (?:an? |another )?columns? (?:for|on|about|with|called) (?P<it>.+)",
        r"add (?:an? |the )?(?P<it>.+) (?:as (?:a )?)?columns?",
    ),
    "no_column": (r"(?:drop|remove|delete|hide) (?:the )?(?P<it>.+) columns?",),
    "overview": (
        rf"(?:what(?: are|'s| is)? |{_SHOW} )?(?:the )?(?:{_CHIEF} )?(?:topics|themes|areas"
        rf"|subjects) (?:(?:are )?(?:covered )?(?:in|of) {LIBRARY}|does {LIBRARY} cover"
        r"|(?:are )?(?:covered )?here|do you (?:cover|have))",
        rf"(?:(?:{_SHOW} )?(?:an )?overview of|summari[sz]e|what(?:'s| is) in) {LIBRARY}"
        rf"|what is {LIBRARY} about",
    ),
    "count": (
        r"(?:(?:roughly|about|approximately|exactly|in total),? )?(?:how many|count(?: all)?"
        r"|(?:what(?:'s| is) |give me )?(?:the )?(?:total )?(?:number|count) of"
        r"|what (?:share|fraction|percentage|proportion) of) (?P<it>.+)",
        rf"how (?:big|large) is (?P<it>{LIBRARY})",
    ),
    "best": (
        rf"which (?:one |paper |method )?(?:of {THESE} )?(?:is|performs|works|does|has|gets) "
        r"(?:the )?(?:best|strongest|highest)(?: results?| scores?| accuracy| performance)?",
        rf"rank {THESE}(?: .+)?",
    ),
    "which": (rf"which (?:ones? |papers? )?(?P<it>(?:of|among) {THESE} .+)",),
    "similar": (
        rf"(?:(?:{_SHOW}|find(?: me)?|recommend|suggest|are there|is there|what are|which|what) )?"
        rf"(?:(?:some|any|the|other|more|\d+) ){{0,2}}(?:(?:{WORKS}|work|research|methods|anything"
        rf"|something|else|others|more) )(?:(?:that |which )?(?:are|is) )?{_LIKE} (?P<it>.+)",
        rf"(?:what(?:'s| is) )?(?:most )?similar (?:(?:{WORKS}|work) )?(?:to|for) (?P<it>.+)",
        rf"(?:(?:{_SHOW}|find(?: me)?|are there) )?(?:(?:some|any|other|more) )?"
        rf"(?:(?:similar|related) {WORKS}|similar work|anything similar)",
    ),
    "draft": (
        rf"(?:(?:write|draft|compose|generate|produce|create|make|give|i need)(?: me| up)? )?"
        rf"{_SIZED}{_PROSE}(?: (?:for my paper |for the related work )?(?:{_ON}|from|using|with"
        r"|covering|citing|summari[sz]ing|based on|comparing|that (?:covers|cites|summari[sz]es))"
        r" (?P<it>.+))?",
        rf"(?:turn|summari[sz]e|write|put) (?P<it>.+?) (?:up )?(?:into|as|in) {_SIZED}{_PROSE}",
        rf"(?:write up|write about|summari[sz]e) (?P<it>{THESE}(?: \w+)?(?: papers)?)",
    ),
    "compare": (
        r"(?:compare|contrast|tabulate) (?P<it>.+)",
        rf"(?:(?:make|build|create|give|show|draw|produce|generate)(?: me)? )?(?:{_TABLE}"
        r"|(?:an? )?comparison)(?:(?: of| for| comparing| that compares| on)? (?P<it>.+))?",
        rf"(?:put|show|summari[sz]e|turn|list) (?P<it>.+ (?:in|into|as) {_TABLE}.*)",
        r"how do (?P<it>these|those)(?: papers)? (?:compare|differ)",
    ),
    "survey": (
        rf"(?:(?:what are|what're|{_SHOW}|summari[sz]e|describe|outline|explain) )?"
        rf"(?:some of )?(?:the |some )?(?:{_CHIEF} ){{1,2}}{_WAYS}(?: {_THERE}| used| proposed)?"
        rf"(?: (?:to|{_ON}) (?P<it>.+))?",
        rf"(?:what|which) (?:(?:kinds?|types?|sorts?) of )?(?:{_CHIEF} )?{_WAYS} (?:{_THERE}"
        rf"|do (?:people|researchers|papers) (?:use|take|propose)) (?:to|{_ON}) (?P<it>.+)",
        r"(?:what are (?:the |some )?)?approaches (?:to|for) (?P<it>.+)",
        rf"what are the {_CHIEF} (?P<it>[\w -]+?) (?:approaches|methods|techniques)",
        rf"(?:(?:{_SHOW}|write|do|i need|i want) )?(?:an? )?(?:(?:brief|short|quick|literature) )?"
        rf"(?:survey|overview|landscape) {_ON} (?:{_LITERATURE} {_ON} )?(?P<it>.+)",
        rf"(?:survey|review|summari[sz]e|map(?: out)?) {_LITERATURE} {_ON} (?P<it>.+)",
        r"(?:survey|review|summari[sz]e) the (?P<it>.+) (?:literature|papers|landscape|field)",
        r"survey (?!papers?\b)(?P<it>.+)",
        rf"what(?:'s| is) (?:the (?:current )?(?:state of (?:the art|research|the field)"
        rf"|landscape)|happening|going on|new) {_ON} (?P<it>.+)",
        r"what (?:does the literature|do the papers) say (?:about|on) (?P<it>.+)",
        r"how (?:do|are) (?:people|researchers|(?:the )?papers) (?:approach|tackl|address|handl)"
        r"(?:e|ing)? (?P<it>.+)",
        r"how are (?:people|researchers) (?=\w+ing )(?P<it>.+)",
    ),
    "list": (
        rf"(?:list|enumerate|(?:{_SHOW}|find(?: me)?|what are)(?= all| every))(?: me| of)? "
        r"(?P<it>.+)",
        rf"(?:which|what|{_SHOW}|find|(?:do|does) any) (?P<it>(?:[\w-]+ ){{0,3}}?"
        rf"(?:{WORKS}|{TRACKS}) (?:[\w-]+ ){{0,4}}?(?:mention(?:s|ing)?|are about) .+)",
    ),
    "add": (
        r"(?:add|include|throw in|bring back)(?: in| back)?(?: a (?:sentence|line|row) (?:on|about"
        r"|for))? (?P<it>.+?)(?: back)?(?: (?:to|in) (?:it|the \w+)| too| as well)?",
    ),
    "narrow": (
        r"(?P<it>(?:only|just|keep|no|not|without|except|exclude|drop|remove|delete|skip|omit"
        r"|ignore|leave out|take out|get rid of|filter|narrow|restrict|limit|nothing)\b.+"
        r"|(?:[\w-]+ ){1,4}only)",
        rf"{_SHOW} (?P<it>(?:only|just) .+)",
    ),
    "load": (r"(?:load|open|restore|recall|reload|(?:go |switch )?back to|switch to) (?P<it>.+)",),
    "peek": (rf"(?:{_SHOW}|use) (?P<it>.+)",),
}
_PATTERNS = [(kind, re.compile(p, re.I)) for kind, some in _WORDINGS.items() for p in some]


@dataclass(frozen=True)
class Intent:
    kind: str
    object: str
    """The words that say which papers, topic or name."""
    text: str
    asked: bool
    """It ended in a question mark."""


def steps_of(message: str) -> list[list[Intent]]:
    """For each step of the message ("Shorter. Drop the third."), what it may mean, in order."""
    message = " ".join(message.replace("’", "'").split())
    if len(message) > _LONGEST:
        return []
    pieces = [] if re.search('["“]', message) else _NEXT_STEP.split(message)
    steps = [_readings(piece) for piece in pieces]
    if 1 < len(steps) <= 4 and all(steps):
        return steps
    return [whole] if (whole := _readings(message)) else []


def _readings(message: str) -> list[Intent]:
    text = _CLOSING.sub("", _OPENING.sub("", message), count=1)
    asked = message.endswith("?") and not re.match(r"(?:\w+,? )?(?:can|could|would)", message, re.I)
    matches = ((kind, pattern.fullmatch(text)) for kind, pattern in _PATTERNS)
    return [Intent(kind, m.groupdict().get("it") or "", text, asked) for kind, m in matches if m]

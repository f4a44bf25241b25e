"""What a question asks of one paper, in the plain form that a reading model understands."""

import re
from dataclasses import dataclass

from rag.retrieval.language import gloss
from rag.retrieval.understand import Query
from rag.retrieval.wording import CJK, describes_paper, keywords

_WH = r"(?:what|whats|what's|which|how|why|where|when|who|whose)"
_AUXILIARY = r"(?:is|are|was|were|do|does|did|can|could|has|have|will)"
_CLAUSE_BREAK = re.compile(rf"(?<=[.?!])\s+(?![a-z]\.)|\s[-–—]+\s|[:;]\s|,\s(?={_WH}\b)", re.I)
_SECOND_QUESTION = re.compile(rf",? and (?=(?:(?:on|with|by|at|in) )?{_WH}\b)", re.IGNORECASE)
_TWO_THINGS = re.compile(
    rf"^((?:what|which) )([\w -]{{3,40}}?) and ([\w -]{{3,40}}?)( {_AUXILIARY} .+)$"
    r"|^(what (?:is|are|was|were) (?:the |its |\S+'s ))([\w -]{3,40}?) and (?:the |its )?"
    r"([\w -]{3,40}?)((?: (?:of|for|in) .+)?\??)$",
    re.IGNORECASE,
)
_DESCRIPTION_TAIL = re.compile(
    r",? (?:in|for|by|from|of) (?:the|that) (?:[\w/-]+ ){0,5}?(?:paper|work|study|method)\b.*", re.I
)
_FILLER = re.compile(r"^(?:(?:ok|okay|so|and|but|also|then|(?:what|how) about)\b,? )+", re.I)
_EACH = re.compile(r"\b(?:each(?: one| of them)?|both|the two)\b", re.IGNORECASE)
_DIFFER_IN = re.compile(
    r"^(?:how do(?:es)? § differ|(?:what(?:'s| is) the )?difference between §) in (?=wh|how)", re.I
)
_COMPARING = re.compile(
    r"\b(?:(?:what(?:'s| is| are) the )?differences? (?:between|in)|compared?(?: with| to)?|vs\.?"
    r"|versus|differs?(?: from)?(?: in)?|different(?: from)?|contrast|respectively)(?!\w)",
    re.IGNORECASE,
)
_ONLY_ASKS_FOR_AN_OVERVIEW = frozenset(
    """abstract actually approach approaches authors basically brief briefly contribution
    contributions describe details exactly explain gist give idea ideas introduce key main mean
    method methods new novel overview point propose proposed proposes quick say short simple simply
    stand summarise summarize summary terms tl tldr dr words work works""".split()
)


@dataclass(frozen=True)
class Ask:
    text: str
    """One question that stands alone."""
    topic: str
    """The same without the paper's name: the words that an answer should touch."""
    context: str = ""
    """The rest of what the user wrote, such as a premise."""
    english: bool = True
    described: bool = False

    @property
    def is_overview(self) -> bool:
        words = {*keywords(self.topic), *keywords(self.context)}
        return words <= _ONLY_ASKS_FOR_AN_OVERVIEW and not re.search(
            r"\b(?:how (?:many|much)|who|when|where|why)\b", self.text, re.IGNORECASE
        )


def asks(query: Query, name: str) -> list[Ask]:
    """The parts of the question, each put to the paper called `name`."""
    text = _with_placeholder(query)
    if not query.english:
        text = gloss(text) if CJK.search(text) else text
        return [_ask(text, "", name, english=False, described=not query.targets)]
    if len(query.targets) > 1:
        text = re.sub(
            r"§(?:'s)?(?:\W{0,3}(?:and|or|vs\.?|versus|with|to|from|,)?\W{0,3}§)+", "§", text
        )
        text = _EACH.sub("§", _COMPARING.sub("", _DIFFER_IN.sub("", text)))
        text = re.sub(r"§ ?§", "§", re.sub(r"\btheir\b", "§'s", text))
    clauses = [clause.strip() for clause in _CLAUSE_BREAK.split(text) if clause.strip()] or [text]
    questions = [c for c in clauses if re.match(rf"(?:and |so )?(?:\w+ )?{_WH}\b", c, re.I)]
    questions = questions[-3:] or [next((c for c in clauses[::-1] if "?" in c), clauses[-1])]
    context = " ".join(clause for clause in clauses if clause not in questions)
    described = not query.targets
    if described and describes_paper(questions[-1]):
        short = _DESCRIPTION_TAIL.sub("", questions[-1])
        if len(keywords(short)) >= 1:
            context, questions[-1] = f"{context} {questions[-1][len(short) :]}", short
    parts = [part for question in questions for part in _parts(question)][:3]
    return [_ask(part, context, name, english=True, described=described) for part in parts]


def _with_placeholder(query: Query) -> str:
    """The question with § for each paper that it names."""
    text = query.question.replace("§", " ")
    for target in sorted(query.targets, key=lambda mention: -mention.start):
        if target.text:
            text = f"{text[: target.start]}§{text[target.end :]}"
    return re.sub(r"^in (?:the paper )?§,? ", "", text, flags=re.IGNORECASE)


def _parts(question: str) -> list[str]:
    question = _FILLER.sub("", question)
    if match := _TWO_THINGS.match(question):
        opening, first, second, rest = (group for group in match.groups() if group is not None)
        return [f"{opening}{first}{rest}", f"{opening}{second}{rest}"]
    first, *others = _SECOND_QUESTION.split(question)
    # "and why?" means nothing alone.
    return [first, *others] if all(map(keywords, others)) else [question]


def _ask(text: str, context: str, name: str, *, english: bool, described: bool) -> Ask:
    text = " ".join(text.split()).strip(" ,.?!") or "§"
    topic = re.sub("§(?:'s)?", "", text)
    if not re.search(rf"\b{_WH}\b|^{_AUXILIARY}\b", text, re.IGNORECASE):
        thing = re.sub(r"^(?=(?:on|for|with|in) )", "result ", topic.strip())
        text = f"What is the {thing} of §" if keywords(topic) else "What is §"
    elif "§" not in text:
        text = re.sub(r"\bits\b", "§'s", re.sub(r"\bit\b", "§", text, count=1), count=1)
    text = text[0].upper() + text[1:]
    context = context.replace("§", "").strip()
    return Ask(text.replace("§", name) + "?", topic, context, english, described)

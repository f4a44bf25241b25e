"""Finds, by wording alone, the sentences that give a paper's problem, method and result."""

import re

from rag.answering.roles import RESULT, has_figure, leans_back, main_sentence, own_name
from rag.answering.support.guards import is_instruction
from rag.paper import Paper
from rag.text.names import WORD, looks_like_name, name_key, paper_names
from rag.text.sentences import Span, sentence_spans

_TROUBLE = re.compile(
    r"\b(?:however|yet|but|despite|unfortunately|limit\w*|challeng\w+|lack\w*|fail\w*|suffer\w*"
    r"|struggl\w+|remains?|vulnerab\w+|costly|expensive|difficult\w*|unclear|overlook\w*|cannot"
    r"|bottleneck|risks?|concerns?|hinder\w*|under-?explored|problems?|prone|gap|poorly)\b",
    re.IGNORECASE,
)
_TURN = re.compile(r"\b(?:however|yet|but|unfortunately|existing|current|prior)\b", re.IGNORECASE)
_FINDING = re.compile(
    r"\b(?:outperform\w*|achiev\w+|surpass\w*|improv\w+|reduc\w+|shows?|showing|demonstrat\w+"
    r"|finds?|found|reveals?|prove[sd]?|attains?|reach\w*|confirms?|yields?|beats?|cuts?|match\w+"
    r"|rais\w+|lowers?|speeds?|gains?|lifts?|boosts?|validates?|establish\w*)\b",
    re.IGNORECASE,
)
_SETTING = re.compile(r"\b(?:evaluat|experiment|test|validat|appl[yi])\w* .*\b(?:on|across|to)\b")
_RELEASE = re.compile(r"https?:|\b(?:code|models?|data)\b.{0,40}\b(?:available|released)\b", re.I)
_TESTED_ON = re.compile(r"\b(?:[Oo]n|[Aa]cross|benchmarks?|datasets?)\b((?:,? \S+){1,6})")
_DATA = re.compile(r"\b(?:benchmarks?|data ?sets?|corp(?:us|ora))\b")
_COUNTED_DATA = re.compile(
    r"\b(?:\d+|two|three|four|five|six|seven|eight|nine|ten|twelve) (?:[\w-]+ ){0,4}"
    r"(?:benchmarks|data ?sets|corpora)\b"
)
_COMPARED_WITH = re.compile(
    r"\b(?:outperform\w*|surpass\w*|beats?|over|than|against|[Cc]ompared (?:to|with)|baselines)"
    r"\b((?:,? (?!on |across |in )\S+){1,6})"
)
_BASELINES = re.compile(r"\bbaselines?\b")
_OWN_LIMIT = re.compile(
    r"\b(?:(?:left|leave \w+) (?:for|to) future work|(?:a|one|its|our) (?:\w+ )?"
    r"(?:limitation|drawback|caveat)|(?:[Ww]e|[Oo]ur \w+) (?:only|assumes?|cannot|is limited))\b"
)
_NO_RIVAL = re.compile(r"[A-Z]{0,2}L[LMV]Ms?|VLMs?|SOTA|SoTA|AI|GPUs?|[23]D|\S+-[a-z]+")
_MODEL = re.compile(r"llama|qwen|gpt|mistral|gemma|gemini|claude|deepseek|resnet|vit\b", re.I)
_BARE_WORDS = 10


def name_of(paper: Paper) -> str:
    """The paper's own name for its method, or else its title in quotes."""
    return own_name(paper) or f"“{paper.title}”"


def _sentences(paper: Paper) -> tuple[list[Span], list[str], int]:
    every = sentence_spans(paper.abstract) or [(0, 0)]
    spans = [span for span in every if not is_instruction(paper.abstract[slice(*span)])] or every
    texts = [paper.abstract[start:end] for start, end in spans]
    return spans, texts, main_sentence(paper, texts)


def own_spans(paper: Paper) -> list[Span]:
    """Every sentence, but for one that gives orders to a model."""
    return _sentences(paper)[0]


def main_span(paper: Paper) -> Span:
    spans, _, main = _sentences(paper)
    return spans[main]


def method_span(paper: Paper) -> Span:
    """What the paper does. "We propose X." says too little without the next sentence."""
    spans, texts, main = _sentences(paper)
    bare = len(texts[main].split()) < _BARE_WORDS and main + 1 < len(spans)
    return spans[main][0], spans[main + bare][1]


def detail_span(paper: Paper) -> Span | None:
    """The sentence after the main one, which mostly says how the method works."""
    spans, texts, main = _sentences(paper)
    follows = main + 1 < len(spans) and not _RELEASE.search(texts[main + 1])
    return spans[main + 1] if follows else None


def problem_span(paper: Paper) -> Span | None:
    spans, texts, main = _sentences(paper)
    merits = {
        at: min(len(_TROUBLE.findall(texts[at])), 2) + bool(_TURN.search(texts[at])) - at / 100
        for at in range(main or min(len(texts), 2))
    }
    best = max(merits, key=merits.__getitem__)
    if merits[best] <= 0:
        return spans[main - 1] if main else None
    return spans[best - (best > 0 and leans_back(texts[best]))][0], spans[best][1]


def data_span(paper: Paper) -> Span | None:
    """The sentence that names what the paper was tested on, or else says how much it was."""
    return _naming(paper, _TESTED_ON, _DATA) or _first(paper, _COUNTED_DATA)


def baseline_span(paper: Paper) -> Span | None:
    return _naming(paper, _COMPARED_WITH) or _first(paper, _BASELINES)


def limit_span(paper: Paper) -> Span | None:
    """Only the paper's own limits. Those in its opening are other people's."""
    return _first(paper, _OWN_LIMIT)


def link_span(paper: Paper) -> Span | None:
    return _first(paper, _RELEASE)


def _first(paper: Paper, cue: re.Pattern[str]) -> Span | None:
    spans, texts, main = _sentences(paper)
    return next((spans[at] for at in range(main, len(spans)) if cue.search(texts[at])), None)


def _naming(paper: Paper, cue: re.Pattern[str], sure: re.Pattern[str] | None = None) -> Span | None:
    """The sentence with most names, other than the paper's own, soon after the cue."""
    spans, texts, main = _sentences(paper)
    # What the paper coins or spells out is a method or a term, and not something it was tried on.
    own = {n.key for n in paper_names(paper.title, paper.abstract) if n.introduced or n.expansion}

    def merit(at: int) -> int:
        words = WORD.findall(" ".join(cue.findall(texts[at])))
        names = {w for w in words if looks_like_name(w) and not _NO_RIVAL.fullmatch(w)}
        names = {w for w in names if name_key(w) not in own or (not sure and w not in paper.title)}
        if sure:
            names = {name for name in names if not _MODEL.match(name)}
            return len(names) and len(names) + 3 * bool(sure.search(texts[at]))
        return len(names - {own_name(paper)})

    tried = [at for at in range(main, len(spans)) if RESULT.search(texts[at]) or at > main + 1]
    best = max(tried, key=merit, default=None)
    return spans[best] if best is not None and merit(best) else None


def result_span(paper: Paper, *, with_setting: bool = True) -> Span | None:
    """A whole sentence, and the one before if that names its subject or its setting."""
    spans, texts, main = _sentences(paper)
    merits = {
        at: 2 * has_figure(text)
        + 2 * bool(re.search(r"\d ?(?:%|×|x\b|points)", text))
        + bool(RESULT.search(text))
        + bool(re.search(r"\b(?:experiment|outperform|results|empirical|evaluat)", text, re.I))
        + at / 100
        for at, text in enumerate(texts)
        if at > main and (_FINDING.search(text) or re.search(r"\d ?[%×]", text))
        if not _RELEASE.match(text) and "http" not in text[:80]
    }
    if not merits:
        return None
    best = max(merits, key=merits.__getitem__)
    before = texts[best - 1]
    set_up = best - 1 > main and bool(_SETTING.search(before))
    needs_more = with_setting and (leans_back(texts[best]) or set_up)
    return spans[best - needs_more][0], spans[best][1]

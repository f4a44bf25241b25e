"""What the models and the words say about whether, and where, an abstract answers a question."""

import math
import re
from dataclasses import dataclass

import numpy as np

from rag.answering.asking import Ask
from rag.answering.roles import RESULT, has_figure, main_sentence, own_name, quotable_spans
from rag.library import Library
from rag.models.encoder import load_encoder
from rag.models.presets import SENTENCE_RANKER, SPAN_READER
from rag.models.reader import read
from rag.paper import Paper
from rag.progress import Progress, silent
from rag.retrieval.terms import covered, missing, stems, term_weights
from rag.settings import Settings
from rag.text.names import WORD, looks_like_name, name_key
from rag.text.sentences import Span

_MOST_SENTENCES = 40
_WANTS_FIGURE = re.compile(
    r"\bhow (?:much|many|big|large|long|fast|often|far|well|few|little|small|high|low|accurate)"
    r"|\b(?:percent\w*|share|fraction|scores?|accuracy|rate|speed-?up|gain|size|number|ratio|fps"
    r"|latency|cost|improvement|margin|savings?|error|perplexity|precision|recall|count"
    r"|auroc|auc|fid|psnr|f1|bleu|iou|miou|mse|top-\d|faster|how (?:\w+ly))\b",
    re.IGNORECASE,
)
_WANTS_COUNT = re.compile(r"\bhow (?:many|big|large|long)\b|\b(?:size|number of|count)\b", re.I)
_WANTS_NAMES = re.compile(
    r"\b(?:which|what) (?:[\w-]+ ){0,3}?(?:benchmarks?|data ?sets?|models?|baselines?|backbones?"
    r"|suites?|llms?|vlms?|architectures?|languages?|gpus?|hardware|optimi[sz]ers?|encoders?"
    r"|corpus|corpora|simulators?|environments?|robots?)\b|\b(?:call|called|named?)\b",
    re.IGNORECASE,
)
_WANTS_METHOD = re.compile(r"^how (?:do|does|did|is|are|can)\b|\b(?:idea|trick|approach)", re.I)
_WANTS_PROBLEM = re.compile(r"\b(?:why|problems?|issues?|wrong|limitations?|motivat|weak)", re.I)
_ASSERTS = re.compile(r"^why\b|\b(?:right|isn't it|since|given that|only|reports?)\b", re.I)
_COUNTED = re.compile(
    r"\b(?:which|what)(?: are)?(?: the)? (?:three|four|five|six|seven|eight|nine|ten|\d+)\b", re.I
)
_SET_UP = re.compile(
    r"\b(?:learning rate|batch|epochs?|gpus?|hardware|optimi[sz]er|seeds?|licen[cs]e|hours|days"
    r"|hyper-?parameters?|rank|temperature|resolution|parameters|params|backbone|base model"
    r"|annotators|participants|layers|dimension\w*|memory|threshold|weight|cost|steps)\b",
    re.IGNORECASE,
)
# These have no other names, so a stray number must not pass for one.
_SETTINGS = {
    r"learning.rate": r"learning.rate|step.?size",
    r"batch.size": r"batch",
    r"\bepochs?\b": r"epoch",
    r"weight decay": r"decay",
    r"dropout (?:rate|prob)": r"dropout",
    r"(?:random|many|which|what) seeds?\b": r"seed|runs",
    r"licen[cs]e": r"licen[cs]|MIT|Apache|CC.BY",
    r"(?:which|what) optimi[sz]er": r"optimi[sz]er|Adam|SGD|Muon",
    r"(?:which|what|many) (?:GPUs?\b(?! \w+tion| mem)|hardware)": (
        r"GPUs|\b[AHVB]\d{2,3}\b|RTX|TPU|CPU|single"
    ),
    r"\bfund(?:ed|ing)\b": r"fund",
    r"open.?source|code (?:\w+ )?(?:available|released|public)|github": r"releas|availab|open|http",
    r"^\W*what are (?:the |its )?(?:main )?(?:limitations|weaknesses)(?: of)?\W*$": (
        r"future work|(?:our|its|discuss\w*) (?:\w+ )?limitation"
    ),
}
_MEASURE = re.compile(r"\d ?(?:%|×|x\b|times|points?)|\d\.\d")
_GENERIC = re.compile(
    r"[A-Z]?[A-Z]LMs?|AI|ML|RL|[GC]PUs?(?:-\w+)?|Large|Language|Models?|Multimodal"
)
_NUMBER = re.compile(r"(?<![\w.-])\d+(?:[.,]\d+)*")

Features = dict[str, float]


@dataclass(frozen=True)
class Signals:
    spans: tuple[Span, ...]
    keys: tuple[Span, ...]
    """In each sentence, the words most like an answer."""
    features: tuple[Features, ...]


class Sensors:
    """The two models that read an abstract."""

    def __init__(self, settings: Settings) -> None:
        self._ranker = load_encoder("classifier", SENTENCE_RANKER, settings)
        self._reader = load_encoder("span", SPAN_READER, settings)

    def load(self, progress: Progress = silent) -> None:
        self._ranker.load(progress)
        self._reader.load(progress)

    def relevance(self, question: str, sentences: list[str]) -> list[float]:
        return [float(logits[0]) for logits in self._ranker([(question, s) for s in sentences])]

    def signals(self, ask: Ask, paper: Paper, library: Library) -> Signals:
        weights = term_weights(ask.topic, library)
        spans = _readable_spans(paper.abstract, weights)
        texts = [paper.abstract[start:end] for start, end in spans]
        reading = read(self._reader, ask.text, paper.abstract, spans)
        margins = np.array(reading.margins)
        relevance = self.relevance(ask.topic.strip() or ask.text, texts)
        vectors = library.embedder.embed_documents(texts)
        nearness = vectors @ library.embedder.embed_query(ask.topic.strip() or ask.text)
        premise = term_weights(ask.context, library)
        absent = [missing(weights, text) for text in texts]
        wants, main = _wants(ask), main_sentence(paper, texts)
        rows = []
        for at, text in enumerate(texts):
            key = paper.abstract[slice(*reading.spans[at])]
            only_here = sum(
                weight
                for word, weight in weights.items()
                if word not in absent[at] and sum(word not in gone for gone in absent) == 1
            )
            figure, result = has_figure(text), bool(RESULT.search(text))
            names = min(sum(map(looks_like_name, WORD.findall(text))), 4) / 4
            rows.append(
                {
                    "margin": float(margins[at]),
                    "best_margin": float(margins[at] == margins.max()),
                    "relevance": relevance[at],
                    "nearness": float(nearness[at]),
                    "covered": covered(weights, text),
                    "only_here": min(only_here, 1.5),
                    "premise": covered(premise, text) * (not ask.described),
                    "description": covered(premise, text) * ask.described,
                    "figure": figure,
                    "figure_wanted": figure * wants["figure"],
                    "key_figure_wanted": has_figure(key) * wants["figure"],
                    "result_wanted": result * wants["figure"] * (1 - wants["count"]),
                    "premise_figure": figure * wants["premise_figure"],
                    "names_wanted": names * wants["names"],
                    "result": result,
                    "main": at == main,
                    "after_main": at == main + 1,
                    "background": at < main,
                    "method_wanted": (main <= at <= main + 2 and not result) * wants["method"],
                    "problem_wanted": (at < main) * wants["problem"],
                    "link": "http" in text,
                    "last": at == len(texts) - 1,
                    "length": math.log(len(text)),
                }
            )
        features = tuple({name: float(value) for name, value in row.items()} for row in rows)
        return Signals(tuple(spans), reading.spans, features)


def _readable_spans(abstract: str, weights: dict[str, float]) -> list[Span]:
    """Every sentence, or of a very long text those with most of the question's words."""
    spans = quotable_spans(abstract)
    if len(spans) <= _MOST_SENTENCES:
        return spans
    likely = sorted(spans, key=lambda span: -covered(weights, abstract[slice(*span)]))
    return sorted(likely[:_MOST_SENTENCES])


def _wants(ask: Ask) -> Features:
    return {
        "figure": bool(_WANTS_FIGURE.search(ask.text)),
        "count": bool(_WANTS_COUNT.search(ask.text)),
        "names": bool(_WANTS_NAMES.search(ask.text)),
        "method": bool(_WANTS_METHOD.search(ask.text)),
        "problem": bool(_WANTS_PROBLEM.search(ask.text)),
        "premise_figure": has_figure(f"{ask.topic} {ask.context}"),
    }


def absent_names(ask: Ask, paper: Paper) -> list[str]:
    """Names in the question, such as a data set or a metric, that the abstract never uses."""
    text = name_key(f"{paper.title} {paper.abstract}")
    words = WORD.findall(ask.topic)
    names = [w for at, w in enumerate(words) if looks_like_name(w) or (at and w.istitle())]
    return [name for name in names if name != "I" and name_key(name).rstrip("s") not in text]


def lacks_setting(ask: Ask, paper: Paper) -> bool:
    """Whether the question is about a routine detail that the abstract has no word for."""
    return any(
        re.search(asked, ask.topic, re.IGNORECASE) and not re.search(said, paper.abstract, re.I)
        for asked, said in _SETTINGS.items()
    )


def absent_figures(ask: Ask, paper: Paper) -> list[str]:
    known = {number.replace(",", "") for number in re.findall(r"\d+(?:[.,]\d+)*", paper.abstract)}
    asked = _NUMBER.findall(f"{ask.topic} {ask.context}")
    return [number for number in asked if number.replace(",", "") not in known]


def _new_names(text: str, ask: Ask, paper: Paper) -> bool:
    """Whether the text names something that is neither in the question nor a term of the field."""
    background = paper.abstract.partition(". ")[0]
    known = name_key(f"{ask.text} {own_name(paper)} {background}")
    names = (word for word in WORD.findall(text) if looks_like_name(word) or word.istitle())
    names = (re.sub(r"-[a-z]+$", "", name) for name in names)
    return any(name_key(n).rstrip("s") not in known and not _GENERIC.fullmatch(n) for n in names)


def _is_counted(noun: str, abstract: str) -> bool:
    """Whether a number stands shortly before the noun."""
    words = abstract.split()
    return any(
        stems(noun) <= stems(word) and has_figure(" ".join(words[max(0, at - 4) : at + 1]))
        for at, word in enumerate(words)
    )


def statement_features(
    ask: Ask, paper: Paper, signals: Signals, chances: list[float], library: Library
) -> Features:
    """Evidence on whether the abstract answers at all, given where it would."""
    at = int(np.argmax(chances))
    best, wants = signals.features[at], _wants(ask)
    sentence, key = (paper.abstract[slice(*s[at])] for s in (signals.spans, signals.keys))
    whole = f"{paper.title} {paper.abstract}"
    weights = term_weights(ask.topic, library)
    gone = missing(weights, whole)
    key_stems = stems(key)
    key_names = _new_names(key, ask, paper)
    margin = max(row["margin"] for row in signals.features)
    specific = max(wants["figure"], wants["names"])
    counted = re.search(r"\bhow many (?:[\w-]+ )?([\w-]+s)\b", ask.text, re.IGNORECASE)
    features = {
        "margin": margin,
        "margin_here": best["margin"],
        "margin_specific": best["margin"] * specific,
        "relevance": max(row["relevance"] for row in signals.features),
        "nearness": best["nearness"],
        "sureness": chances[at],
        "covered_here": best["covered"],
        "covered": covered(weights, whole),
        "covered_specific": (1 - covered(weights, whole)) * specific,
        "nothing_covered": covered(weights, whole) < 0.15,
        "no_span": margin < -10,
        "unsure_of_specific": specific * (chances[at] < 0.5),
        "rarest_missing": max(gone.values(), default=0.0),
        "absent_name": bool(absent_names(ask, paper)),
        "absent_figure": bool(absent_figures(ask, paper)),
        "absent_set_up": any(not stems(w) <= stems(whole) for w in _SET_UP.findall(ask.topic)),
        "set_up": bool(_SET_UP.search(ask.topic)),
        "wants_figure": wants["figure"],
        "wants_count": wants["count"],
        "wants_names": wants["names"],
        "wants_method": wants["method"] * (1 - wants["figure"]),
        "no_figure_in_key": wants["figure"] * (not has_figure(key)),
        "no_figure_here": wants["figure"] * (not has_figure(sentence)),
        "no_digit_at_all": wants["figure"] * (not _NUMBER.search(paper.abstract)),
        "no_result_figure": wants["figure"] * (1 - wants["count"]) * (not _MEASURE.search(whole)),
        "counted_present": counted is not None and _is_counted(counted[1], paper.abstract),
        "counted_absent": counted is not None and not stems(counted[1]) <= stems(sentence),
        "no_name_in_key": wants["names"] * (not key_names),
        "no_name_here": wants["names"] * (not _new_names(sentence.partition(" ")[2], ask, paper)),
        "no_name_for_which": ask.text.startswith("Which") * (not key_names),
        "key_only_counts": (not wants["figure"]) * has_figure(key),
        "key_echoes": len(key_stems & stems(ask.text)) / max(len(key_stems), 1),
        "asks_to_list": bool(_COUNTED.search(ask.text)),
        "asserts": bool(_ASSERTS.search(f"{ask.text} {ask.context}")),
        "has_premise": bool(ask.context) and not ask.described,
        "described": ask.described,
        "words": math.log(1 + len(weights)),
    }
    return {name: float(value) for name, value in features.items()}

"""From ranked papers to an answer in quotes, or to a refusal."""

from collections.abc import Sequence
from dataclasses import replace

from rag.answer import Answer, Citation, Sentence, cite
from rag.answering import refusals
from rag.answering.appraise import Appraisal, appraise, overview, softmax
from rag.answering.asking import Ask, asks
from rag.answering.quoting import choose, quote, shortened, words_in
from rag.answering.record import from_record
from rag.answering.roles import main_sentence, own_name, quotable_spans
from rag.answering.signals import Sensors, absent_figures, absent_names
from rag.library import Library
from rag.paper import Paper
from rag.retrieval.naming import Mention
from rag.retrieval.search import Hit
from rag.retrieval.terms import covered, term_weights
from rag.retrieval.understand import Query, is_detail
from rag.retrieval.wording import describes_paper, keywords
from rag.text.names import looks_like_name
from rag.text.sentences import Span

ONE_PAPER_WORDS = 90
MANY_PAPERS_WORDS = 148
CANDIDATES = 5
_MOST_PAPERS = 8
_LINE_WORDS = 28

# All chosen on the ICLR training questions.
STATED_FROM = 0.45
_PART_STATED_FROM = 0.15
_RELATED_FROM = 0.6
_CLOSE_FROM = 0.72
_RIVAL_FROM = 0.12
_CANDIDATE_FROM = 0.01

_WEAK_MATCH = "This is only a loose match: the library may not have what you describe."


class Selector:
    def __init__(self, sensors: Sensors, library: Library) -> None:
        self._sensors, self._library = sensors, library

    def select(self, query: Query, hits: Sequence[Hit]) -> Answer:
        if query.targets:
            return self._about_named(query, hits)
        if stranger := self._stranger(query):
            return refusals.no_match(query, refusals.unknown_name(stranger, self._library))
        if hits and query.filters and not keywords(query.subject):
            return self._candidates(query, hits)
        if not hits or max(self.fit(query, hit) for hit in hits[:3]) < _RELATED_FROM:
            return refusals.no_match(query)
        if query.wants_papers:
            return self._candidates(query, hits)
        if term := self._borrowed_name(query):
            return self._about_borrowed_name(query, hits, term)
        return self._about_described(query, hits)

    def fit(self, query: Query, hit: Hit) -> float:
        """How close a paper is to the question, on a scale that all questions share."""
        text = " ".join([hit.paper.title, hit.paper.abstract, *hit.paper.keywords])
        weights = term_weights(query.subject, self._library)
        words = covered(weights, text)
        # The longer a description, the less of it any paper matches.
        length = 0.015 * min(len(weights), 14) * query.english
        if hit.similarity is None:
            return 1.3 * words + length
        return hit.similarity + length + (0.6 * words if query.english else 0.25)

    def _stranger(self, query: Query) -> Mention | None:
        """A name that the library does not know, if the question is about it."""
        if describes_paper(query.question) or len(keywords(query.subject)) > 12:
            return None
        short = len(keywords(query.subject)) <= 6
        unknown = [
            m for m in query.others if m.role == "unknown" and (short or not m.text.islower())
        ]
        subjects = [m for m in unknown if not is_detail(query.question, m)]
        if query.wants_papers and len(keywords(query.subject)) > 4:
            return None
        return next(iter(subjects or unknown * short), None)

    def _borrowed_name(self, query: Query) -> Mention | None:
        """A method that the question is about and that papers here only mention."""
        if describes_paper(query.question) or len(keywords(query.subject)) > 4:
            return None
        mentioned = [m for m in query.others if m.role == "mentioned"]
        return next((m for m in mentioned if not is_detail(query.question, m)), None)

    def _about_named(self, query: Query, hits: Sequence[Hit]) -> Answer:
        papers: dict[Paper, str] = {}
        notices = [
            refusals.unknown_name(mention, self._library)
            for mention in query.others
            if mention.role == "unknown"
            and looks_like_name(mention.text)
            and not is_detail(query.question, mention)
        ]
        for target in query.targets:
            bearers = [hit for hit in hits if hit.paper.id in target.paper_ids]
            if not bearers:
                notices.append(f"The filters leave out {target.text or 'the last paper'}.")
            elif len(bearers) > 1:
                titles = "; ".join(hit.paper.title for hit in bearers)
                notices.append(f"{len(bearers)} papers go by {target.text}: {titles}.")
            chances = softmax([hit.score for hit in bearers]) if bearers else []
            bare = all(ask.is_overview for ask in asks(query, "it")) and len(query.targets) == 1
            for hit, chance in zip(bearers, chances, strict=True):
                if bare or chance >= min(_RIVAL_FROM, max(chances)):
                    papers[hit.paper] = name_for(hit.paper, target)
        if not papers:
            return refusals.no_match(query, " ".join(notices))
        if len(papers) > _MOST_PAPERS:
            notices.append(f"Only the first {_MOST_PAPERS} of {len(papers)} papers are quoted.")
        shown = dict(list(papers.items())[:_MOST_PAPERS])
        answer = from_record(query, list(shown)) or self._from_papers(query, shown)
        return replace(answer, notices=(*notices, *answer.notices))

    def _about_described(self, query: Query, hits: Sequence[Hit]) -> Answer:
        chances = softmax([hit.score for hit in hits])
        likely = hits[: 2 if len(hits) > 1 and chances[1] >= _RIVAL_FROM else 1]
        answer = self._from_papers(query, {hit.paper: name_for(hit.paper) for hit in likely})
        # A distant second is no reason to answer what the likely paper leaves unsaid.
        if answer.papers[0] != hits[0].paper and chances[0] > 3 * chances[1]:
            answer = refusals.not_stated(query, [hits[0].paper])
        if self.fit(query, hits[0]) < _CLOSE_FROM:
            if answer.status == "not_stated":
                return refusals.no_match(query)
            answer = replace(answer, notices=(_WEAK_MATCH, *answer.notices))
        if len(answer.papers) > 1 and answer.sentences:
            notice = "More than one paper fits the question; the likelier comes first."
            return replace(answer, notices=(notice, *answer.notices))
        return answer

    def _about_borrowed_name(self, query: Query, hits: Sequence[Hit], name: Mention) -> Answer:
        notice = refusals.only_mentioned(name)
        users = [hit for hit in hits if name.text.lower() in hit.paper.abstract.lower()]
        ask = asks(replace(query, targets=(name,)), name.text)[0]
        if users and ask.is_overview:
            lines = [(hit.paper, _first_use(hit.paper, name.text)) for hit in users[:3]]
            return replace(_listed(query, lines), notices=(notice,))
        answer = self._about_described(query, users) if users else None
        if answer is None or answer.status != "answered":
            return refusals.no_match(query, notice)
        return replace(answer, notices=(notice, *answer.notices))

    def _from_papers(self, query: Query, names: dict[Paper, str]) -> Answer:
        """Put each part of the question to each paper, and quote those that answer."""
        contrast = len(query.targets) > 1
        readings = {
            paper: [
                (a, appraise(a, paper, self._sensors, self._library)) for a in asks(query, name)
            ]
            for paper, name in names.items()
        }
        # In a contrast, the question's own wording is rarely in either abstract.
        needed = _PART_STATED_FROM if contrast else STATED_FROM
        answering = [p for p, parts in readings.items() if any(_says(a, needed) for _, a in parts)]
        if not answering:
            papers = list(names) if query.targets else list(names)[:1]
            absent = absent_names(readings[papers[0]][0][0], papers[0])
            return refusals.not_stated(query, papers, absent if len(papers) == 1 else ())
        papers = list(names) if contrast else answering
        room = MANY_PAPERS_WORDS if contrast or len(papers) > 2 else ONE_PAPER_WORDS
        sentences: list[Sentence] = []
        keys: list[Citation] = []
        notices: list[str] = []
        for n, paper in enumerate(papers, 1):
            parts = readings[paper]
            floor = needed if paper in answering and len(parts) > 1 else 0.0
            stated = [appraisal for _, appraisal in parts if _says(appraisal, floor)]
            spans = choose(stated, room // (len(papers) - n + 1))
            room -= sum(words_in(paper, span) for span in spans)
            sentences += [quote(paper, n, span) for span in spans]
            keys += [cite(paper, n, *appraisal.key) for appraisal in stated if appraisal.key]
            notices += _gaps(paper, n, parts, needed)
        return Answer(
            question=query.question,
            status="answered",
            sentences=tuple(sentences),
            papers=tuple(papers),
            key=tuple(keys),
            notices=tuple(notices),
        )

    def _candidates(self, query: Query, hits: Sequence[Hit]) -> Answer:
        chances = softmax([hit.score for hit in hits])
        weights = term_weights(query.subject, self._library)
        papers = [
            hit.paper
            for hit, chance in zip(hits, chances, strict=True)
            if chance >= _CANDIDATE_FROM or covered(weights, hit.paper.abstract) == 1
        ]
        lines = [(paper, self.best_line(query.subject, paper)) for paper in papers[:CANDIDATES]]
        weak = keywords(query.subject) and self.fit(query, hits[0]) < _CLOSE_FROM
        return replace(_listed(query, lines), notices=(_WEAK_MATCH,) if weak else ())

    def best_line(self, subject: str, paper: Paper) -> Span:
        """The one short sentence that best shows why a paper fits."""
        spans = quotable_spans(paper.abstract)
        texts = [paper.abstract[start:end] for start, end in spans]
        main = main_sentence(paper, texts)
        weights = term_weights(subject, self._library)

        def merit(at: int) -> float:
            overrun = max(
                0, words_in(paper, shortened(paper, spans[at], _LINE_WORDS)) - _LINE_WORDS
            )
            role = 0.15 * (at == main) - 0.2 * (at < main) - ("http" in texts[at])
            return covered(weights, texts[at]) + role - 0.015 * overrun

        return shortened(paper, spans[max(range(len(spans)), key=merit)], _LINE_WORDS)


def _says(appraisal: Appraisal, needed: float) -> bool:
    return appraisal.stated is None or appraisal.stated >= needed


def name_for(paper: Paper, mention: Mention | None = None) -> str:
    """What to call the paper in a question that is put to its abstract."""
    if mention and mention.text and mention.text in paper.abstract:
        return mention.text
    return own_name(paper) or "the method"


def _gaps(paper: Paper, n: int, parts: list[tuple[Ask, Appraisal]], needed: float) -> list[str]:
    """Notices on what was asked or assumed and is not in the abstract."""
    notices = []
    for ask, appraisal in parts:
        if not _says(appraisal, needed):
            notices.append(f"The abstract of [{n}] does not say: {ask.text}")
        elif absent := (absent_figures(ask, paper) + absent_names(ask, paper)) * (
            not ask.described
        ):
            notices.append(f"The abstract of [{n}] does not mention {' or '.join(absent)}.")
    return list(dict.fromkeys(notices))


def _first_use(paper: Paper, name: str) -> Span:
    spans = quotable_spans(paper.abstract)
    using = (span for span in spans if name.lower() in paper.abstract[slice(*span)].lower())
    return next(using, overview(paper).spans[0])


def _listed(query: Query, lines: Sequence[tuple[Paper, Span]]) -> Answer:
    """One quote a paper, for as many papers as fit."""
    kept: list[tuple[Paper, Span]] = []
    room = MANY_PAPERS_WORDS
    for paper, span in lines:
        room -= words_in(paper, span) + 1
        if room < 0 and kept:
            break
        kept.append((paper, span))
    return Answer(
        question=query.question,
        status="answered",
        sentences=tuple(quote(paper, n, span) for n, (paper, span) in enumerate(kept, 1)),
        papers=tuple(paper for paper, _ in kept),
        layout="list",
    )

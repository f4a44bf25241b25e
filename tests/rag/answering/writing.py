"""Papers, a scripted model and a strict checker for the tests of writing."""

from rag.answer import Answer, Sentence, cite
from rag.paper import Paper
from rag.text.sentences import sentence_spans

KESTREL = Paper(
    id="kestrel",
    title="Kestrel: Overlapped Training",
    abstract="Training is slow. We propose Kestrel, a scheduler for rewards in [0, 1]. "
    "Our method speeds up training by up to 2.8x on GSM8K.",
)
MARLIN = Paper(
    id="marlin",
    title="Marlin: Smaller Caches",
    abstract="Caches grow. We introduce Marlin, which prunes 40% of the cache.",
)
FAST = "Kestrel speeds up training by up to 2.8x on GSM8K."
SMALL = "Marlin prunes 40% of the cache."


def last_sentence(paper, n):
    span = cite(paper, n, *sentence_spans(paper.abstract)[-1])
    return Sentence(span.quote, "quoted", (span,))


def evidence_of(*papers, question="How much faster is Kestrel?", key=None):
    start = papers[0].abstract.find(key or "")
    return Answer(
        question=question,
        status="answered",
        papers=papers,
        sentences=tuple(last_sentence(paper, n) for n, paper in enumerate(papers, 1)),
        key=(cite(papers[0], 1, start, start + len(key)),) if key else (),
    )


class Scripted:
    """Gives its replies in turn, three characters at a time. An exception is raised instead."""

    name = "scripted"

    def __init__(self, *replies, capable=False, context=4096, cut=False):
        self.replies, self.capable, self.context, self.cut = list(replies), capable, context, cut
        self.prompts, self.open_streams, self.sent = [], 0, ""

    def count_tokens(self, messages):
        return sum(len(text.split()) for _, text in messages)

    def stream(self, messages, *, max_tokens):
        self.prompts.append(messages)
        reply = self.replies.pop(0)
        if isinstance(reply, Exception):
            raise reply
        self.open_streams += 1
        try:
            for at in range(0, len(reply), 3):
                self.sent += reply[at : at + 3]
                yield reply[at : at + 3]
        finally:
            self.open_streams -= 1
        return self.cut


class Passes:
    """Passes the listed sentences, or all if none is listed, citing the paper that they name."""

    def __init__(self, *true, verdict="supported"):
        self.true, self.verdict = true, verdict

    def verify(self, text, papers):
        if self.true and text not in self.true:
            return None
        n = next((n for n, paper in enumerate(papers, 1) if paper.id in text.lower()), 1)
        return Sentence(text, self.verdict, last_sentence(papers[n - 1], n).citations)


def finish(generator):
    """All that a generator yields, and what it returns."""
    events = []
    while True:
        try:
            events.append(next(generator))
        except StopIteration as end:
            return events, end.value

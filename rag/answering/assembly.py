"""Builds the final answer from the model's checked sentences and the quotes that it still needs."""

from collections.abc import Sequence
from dataclasses import replace

from rag.answer import Answer, Sentence
from rag.answering.coverage import covers, is_key


class Assembly:
    def __init__(
        self,
        evidence: Answer,
        *,
        paper_by_paper: bool,
        most_words: int | None = None,
        keep_key_facts: bool = True,
    ) -> None:
        """Without `keep_key_facts`, any sentence on a paper takes the place of its quotes."""
        self.evidence = evidence
        self.notices: list[str] = []
        self._paper_by_paper = paper_by_paper
        self._most_words = most_words
        self._keep_key_facts = keep_key_facts
        self._numbers = {paper.id: n for n, paper in enumerate(evidence.papers, 1)}
        self._order = list(dict.fromkeys(_paper_of(quote) for quote in evidence.sentences))
        self._sentences: list[Sentence] = []
        self._offered = 0
        self._removed = 0

    def clear(self) -> None:
        self._sentences, self._offered, self._removed = [], 0, 0

    def offer(self, sentence: Sentence | None) -> list[Sentence]:
        """Take a sentence from the checker, None if it failed. Gives what joins the answer."""
        self._offered += 1
        if sentence is None:
            self._removed += 1
            return []
        # The checker numbers only the papers that it was shown.
        citations = tuple(replace(c, n=self._numbers[c.paper_id]) for c in sentence.citations)
        sentence = replace(sentence, citations=citations)
        if self._paper_by_paper and sentence in self.evidence.sentences:
            return []  # A copied quote reads best in its own place, after what it refers to.
        added = [sentence]
        if self._paper_by_paper and _paper_of(sentence) in self._order:
            passed = self._order[: self._order.index(_paper_of(sentence))]
            added[:0] = [q for q in self._needed(self._sentences) if _paper_of(q) in passed]
        grown = self._sentences + added
        words = sum(len(each.text.split()) for each in grown + self._needed(grown))
        if self._most_words and words > self._most_words:
            return []
        self._sentences = grown
        return added

    def close(self) -> list[Sentence]:
        """Add the quotes that the prose has not replaced, and give them."""
        needed = self._needed(self._sentences)
        self._sentences += needed
        return needed

    def answer(self, llm: str) -> Answer:
        written = any(s.verdict in ("supported", "unverified") for s in self._sentences)
        notices = [*self.evidence.notices, *self.notices]
        if self._removed:
            what = "A sentence" if self._removed == 1 else f"{self._removed} sentences"
            were = "was" if self._removed == 1 else "were"
            notices.append(f"{what} by the model failed the check and {were} removed.")
        elif not self._offered:
            notices.append("The model wrote nothing usable. The answer is given in quotes.")
        return replace(
            self.evidence,
            sentences=tuple(self._sentences),
            notices=tuple(notices),
            llm=llm if written else "none",
        )

    def _needed(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        """The evidence that these sentences do not stand in for, in its own order."""
        shown = {sentence.text for sentence in sentences}
        return [
            quote
            for quote in self.evidence.sentences
            if quote.text not in shown and not self._replaced(quote, sentences)
        ]

    def _replaced(self, quote: Sentence, sentences: Sequence[Sentence]) -> bool:
        paper, key = _paper_of(quote), self.evidence.key
        about = [s for s in sentences if any(c.paper_id == paper for c in s.citations)]
        if not any(sentence.verdict != "quoted" for sentence in about):
            return False
        if not self._keep_key_facts:
            return True
        keyed = [q for q in self.evidence.sentences if _paper_of(q) == paper and is_key(q, key)]
        # In a contrast the key is a weak guess, and one sentence a paper cannot hold the rest.
        if keyed and quote not in keyed and len(self._order) == 1:
            return True
        # Words that nobody could check never push the evidence out.
        prose = " ".join(s.text for s in about if s.verdict != "unverified")
        return covers(prose, quote, key, self.evidence.question)


def _paper_of(sentence: Sentence) -> str | None:
    return sentence.citations[0].paper_id if sentence.citations else None

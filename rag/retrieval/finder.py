"""Search over one library, from the question as typed."""

from dataclasses import dataclass, replace

from rag.conversation import Conversation
from rag.errors import UsageError
from rag.library import Library
from rag.models.rescorer import Rescorer
from rag.paper import Filters
from rag.progress import Progress, silent
from rag.retrieval.search import Hit, Mode, SearchResult, index_notices, rank
from rag.retrieval.understand import Query, checked_question, understand
from rag.retrieval.wording import is_claim
from rag.text.names import looks_like_name

MAX_RESULTS = 1000


@dataclass(frozen=True)
class Finder:
    library: Library
    rescorer: Rescorer | None
    progress: Progress = silent

    def understand(self, question: str, conversation: Conversation, filters: Filters) -> Query:
        return understand(checked_question(question), conversation, filters, self.library)

    def rank(self, query: Query, k: int, mode: Mode = "hybrid") -> list[Hit]:
        if not 1 <= k <= MAX_RESULTS:
            raise UsageError(f"k is {k}. Ask for 1 to {MAX_RESULTS:,} papers.")
        if mode not in ("hybrid", "dense", "keyword"):
            raise UsageError(f"Unknown mode {mode}. Use hybrid, dense or keyword.")
        if self.rescorer and mode == "hybrid" and not query.targets:
            self.rescorer.encoder.load(self.progress)
        return rank(query, self.library, self.rescorer, k, mode)

    def search(
        self,
        question: str,
        *,
        k: int = 10,
        mode: Mode = "hybrid",
        filters: Filters = Filters(),
        conversation: Conversation = Conversation(),
    ) -> SearchResult:
        query = self.understand(question, conversation, filters)
        hits = self.rank(_names_as_clues(query) if is_claim(question) else query, k, mode)
        state = [] if mode == "keyword" else index_notices(self.library)
        return SearchResult(tuple(hits), (*query.notices, *state))


def _names_as_clues(query: Query) -> Query:
    """A claim about a gene or a method may rest on any paper, not only the one that named it."""
    clues = tuple(m for m in query.targets if looks_like_name(m.text) and " " not in m.text)
    targets = tuple(mention for mention in query.targets if mention not in clues)
    return replace(query, targets=targets, others=(*query.others, *clues))

"""The newest papers that match a query, from arXiv's API."""

import io
import re
from collections.abc import Callable, Iterator

from rag.errors import UsageError
from rag.paper import Skipped
from rag.readers.record import to_papers
from rag.readers.xml_files import read_atom
from rag.remote.fetch import Page, Place, Refused
from rag.remote.http import Client, Reply

PAGE_ENTRIES = 500
MOST_RESULTS = 30_000
"""arXiv gives no more for one query."""
INTERVAL_SECONDS = 3
"""What arXiv's terms of use ask for."""
LONGEST_QUERY = 2000

_FIELD = re.compile(r"\b(?:ti|au|abs|co|jr|cat|rn|id|all|submittedDate|lastUpdatedDate):")
_TOTAL = re.compile(r"totalResults[^<>]{0,200}>\s*(\d{1,9})")
_OPERATORS = ("AND", "OR", "ANDNOT")


class Arxiv:
    def __init__(self, query: str, url: str, *, limit: int, notify: Callable[[str], None]) -> None:
        self.query = search_query(query)
        self._source = f"arxiv:{' '.join(query.split())}"
        self._limit = min(limit, MOST_RESULTS)
        self._notify = notify
        self._client = Client("arXiv", url, interval=INTERVAL_SECONDS, notify=notify)

    @property
    def request(self) -> str:
        return f"{self._client.url} {self._limit} {self.query}"

    def pages(self, start: Place) -> Iterator[Page]:
        place, matches = start, 0
        while place.received < (wanted := place.total or self._limit):
            feed = self._feed(place, min(PAGE_ENTRIES, wanted - place.received))
            records = list(read_atom(io.StringIO(feed)))[: wanted - place.received]
            if not records:
                raise Refused(f"arXiv has no paper for {self.query}. Try fewer or other words.")
            # A page can be short, so the next starts after what came, not what was asked for.
            received = place.received + len(records)
            matches = max(_total(feed), received)
            place = Place(received, min(matches, self._limit))
            yield Page(list(to_papers(records, name=self._source, source=self._source)), place)
        if matches > self._limit:
            more = "Raise --limit" if self._limit < MOST_RESULTS else "Split the query by date"
            self._notify(f"These are the newest {self._limit:,} of {matches:,}. {more} for more.")

    def _feed(self, place: Place, size: int) -> str:
        empty_before = False

        def is_whole(reply: Reply) -> bool:
            nonlocal empty_before
            if "</feed>" not in reply.text[-200:]:
                return False
            if "<entry" in reply.text:
                return True
            # Empty pages come by mistake, so "no match" is believed only the second time.
            believed = empty_before and not place.received and not _total(reply.text)
            empty_before = True
            return believed

        query = {
            "search_query": self.query,
            "start": place.received,
            "max_results": size,
            "sortBy": "submittedDate",
            "sortOrder": "descending",
        }
        reply = self._client.request("GET", params=query, is_whole=is_whole)
        if re.search(r"<id>\s*https?://arxiv\.org/api/errors", reply.text):
            errors = (
                item for item in read_atom(io.StringIO(reply.text)) if isinstance(item, Skipped)
            )
            said = next((item.reason for item in errors), "arXiv answered with an error")
            raise Refused(f"{' '.join(said.split()).rstrip('.')}. Mend the query.")
        if reply.status != 200:
            raise Refused(
                f"arXiv refused the request ({reply.status}). Check the query and address."
            )
        return reply.text


def search_query(text: str) -> str:
    """arXiv's own syntax as it is. Plain words and "phrases" must all occur, in any field."""
    text = " ".join(text.encode(errors="replace").decode().split())
    if len(text) > LONGEST_QUERY:
        raise UsageError(
            f"The query is over the limit of {LONGEST_QUERY:,} characters. Shorten it."
        )
    if _FIELD.search(text):
        return text
    terms: list[str] = []
    for word in re.findall(r'"[^"]+"|[()]|\w[^\s()":]*', text):
        joins = word in _OPERATORS or word == ")" or not terms or terms[-1] in (*_OPERATORS, "(")
        terms += [] if joins else ["AND"]
        terms.append(word if word in (*_OPERATORS, "(", ")") else f"all:{word}")
    if not any(term.startswith("all:") for term in terms):
        raise UsageError('The query is empty. Give words, such as "machine unlearning".')
    return " ".join(terms)


def _total(feed: str) -> int:
    match = _TOTAL.search(feed)
    return int(match[1]) if match else 0

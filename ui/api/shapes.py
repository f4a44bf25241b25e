"""What requests may hold, and how responses are described in OpenAPI."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from rag import answer, paper
from rag.retrieval.search import Mode
from rag.retrieval.understand import MAX_QUESTION_CHARACTERS

MAX_HISTORY = 200
MAX_PAPERS = 1000

QuestionText = Annotated[str, Field(min_length=1, max_length=MAX_QUESTION_CHARACTERS)]
History = Annotated[
    list[Annotated[str, Field(max_length=MAX_QUESTION_CHARACTERS)]],
    Field(max_length=MAX_HISTORY, description="The earlier questions, oldest first."),
]
Words = Annotated[str, Field(max_length=500)]
Year = Annotated[int, Field(ge=0, le=9999)]


class FieldFilters(BaseModel):
    """Which papers may be used. Text matches as words, whatever its case."""

    model_config = ConfigDict(extra="forbid")

    year_from: Year | None = None
    year_to: Year | None = None
    venue: Words | None = None
    area: Words | None = None
    author: Words | None = None

    def to_filters(self) -> paper.Filters:
        return paper.Filters(**self.model_dump(include=set(FieldFilters.model_fields)))


class Filters(FieldFilters):
    """Which papers may be used. Text matches as words, whatever its case."""

    model_config = ConfigDict(strict=True)

    paper_ids: Annotated[list[Words], Field(max_length=MAX_PAPERS)] | None = None

    def to_filters(self) -> paper.Filters:
        ids = None if self.paper_ids is None else tuple(self.paper_ids)
        return paper.Filters(**self.model_dump(exclude={"paper_ids"}), paper_ids=ids)


class SearchQuery(FieldFilters):
    query: QuestionText
    k: int = Field(10, ge=1, le=MAX_PAPERS)
    mode: Mode = "hybrid"


class PageQuery(FieldFilters):
    offset: int = Field(0, ge=0, le=2**31)
    limit: int = Field(100, ge=1, le=MAX_PAPERS)


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    question: QuestionText
    history: History = []
    filters: Filters = Filters()
    quotes_only: bool = Field(False, description="Answer in quotes, without waiting for an LLM.")


class Paper(BaseModel):
    id: str
    title: str
    abstract: str
    authors: list[str]
    year: int | None
    venue: str | None
    url: str | None
    keywords: list[str]
    area: str | None
    title_derived: bool
    model_written: bool = Field(description="A model's summary, not the authors' abstract.")
    doi: str | None


class CitedPaper(Paper):
    n: int = Field(description="Its citation mark.")


class Sentence(BaseModel):
    text: str
    verdict: answer.Verdict
    citations: list[answer.Citation]
    section: str | None = None


class Table(BaseModel):
    columns: list[str]
    rows: list[list[Sentence | None]] = Field(description="A row a paper; null is not stated.")


class Seconds(BaseModel):
    evidence: float
    total: float


class Answer(BaseModel):
    question: str
    status: answer.Status
    text: str
    sentences: list[Sentence]
    papers: list[CitedPaper]
    notices: list[str]
    llm: str
    seconds: Seconds
    table: Table | None = None


class SearchResult(BaseModel):
    papers: list[Paper]
    notices: list[str]


class Page(BaseModel):
    papers: list[Paper]
    total: int = Field(description="How many papers pass the filters.")


class Health(BaseModel):
    status: Literal["ok"]
    version: str
    papers: int
    pending: int = Field(description="Papers that only keyword search finds so far.")
    starter: bool = Field(description="Whether the starter corpus stands in for an empty library.")
    read_only: bool
    llm: str
    llm_ready: bool = Field(description="False while answers are quotes because the LLM loads.")


class Problem(BaseModel):
    detail: str


def problems(model: type[BaseModel]) -> dict[int | str, dict[str, Any]]:
    return {
        "4XX": {"model": model, "description": "The request is wrong, or not allowed."},
        500: {"model": model, "description": "The library or a model failed."},
        503: {"model": model, "description": "The queue is full. See Retry-After."},
    }

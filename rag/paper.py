"""The records that readers produce and the library stores."""

from dataclasses import dataclass, field
from typing import Any

MODEL_WRITTEN_LABEL = "model-written summary, not the authors' abstract"


@dataclass(frozen=True, kw_only=True)
class Paper:
    """One paper. `abstract` is the cleaned text, and every citation offset counts into it."""

    id: str
    title: str
    abstract: str
    authors: tuple[str, ...] = ()
    year: int | None = None
    venue: str | None = None
    url: str | None = None
    keywords: tuple[str, ...] = ()
    area: str | None = None
    title_derived: bool = False
    model_written: bool = False
    doi: str | None = None
    arxiv_id: str | None = None
    openreview_id: str | None = None
    original: str = field(default="", repr=False)
    """The abstract as its file had it."""
    source: str = ""
    """The file or service that it was read from."""

    def to_json(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "title": self.title,
            "abstract": self.abstract,
            "authors": list(self.authors),
            "year": self.year,
            "venue": self.venue,
            "url": self.url,
            "keywords": list(self.keywords),
            "area": self.area,
            "title_derived": self.title_derived,
            "model_written": self.model_written,
            "doi": self.doi,
        }


@dataclass(frozen=True)
class Skipped:
    """A record or file that gave no paper."""

    where: str
    reason: str


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Which papers may be used. Text fields match as words, whatever their case."""

    year_from: int | None = None
    year_to: int | None = None
    venue: str | None = None
    area: str | None = None
    author: str | None = None
    source: str | None = None
    paper_ids: tuple[str, ...] | None = None

    def __bool__(self) -> bool:
        return self != Filters()

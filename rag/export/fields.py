"""What the export formats say alike."""

import re
from collections.abc import Sequence

from rag.paper import MODEL_WRITTEN_LABEL, Paper

_MEETING = re.compile(
    r"(?i:proceedings|conference|workshop|symposium|meeting|findings of)|\b[A-Z]\w*[A-Z] ?\d{4}\b"
)


def publication_kind(paper: Paper) -> str:
    """One of meeting, journal and other, as far as the venue's name tells."""
    if not paper.venue or paper.venue == "arXiv":
        return "other"
    return "meeting" if _MEETING.search(paper.venue) else "journal"


def note(paper: Paper) -> str:
    return f"The abstract is a {MODEL_WRITTEN_LABEL}." if paper.model_written else ""


def derived_title(paper: Paper) -> str:
    """Written beside the title, so that a reader can tell when someone has typed the real one."""
    return paper.title if paper.title_derived else ""


def joined(items: Sequence[str]) -> str:
    """A list in one field. A closing semicolon keeps a lone item from being split."""
    could_split = len(items) == 1 and re.search("[,，、&|；]| and ", items[0])
    return "; ".join(items) + (";" if could_split else "")

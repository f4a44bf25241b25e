"""RIS, which Zotero, EndNote and Mendeley import."""

from rag.export.fields import derived_title, note, publication_kind
from rag.paper import Paper
from rag.readers.people import person

_TYPES = {"meeting": "CPAPER", "journal": "JOUR", "other": "GEN"}


def ris_record(paper: Paper) -> str:
    untagged = {
        "area": paper.area,
        "arxiv_id": paper.arxiv_id,
        "openreview_id": paper.openreview_id,
        "derived_title": derived_title(paper),
    }
    tags = [
        ("TY", _TYPES[publication_kind(paper)]),
        ("ID", paper.id),
        ("TI", paper.title),
        *(("AU", _family_first(name)) for name in paper.authors),
        ("PY", paper.year),
        ("T2", paper.venue),
        ("UR", paper.url),
        ("DO", paper.doi),
        *(("KW", keyword) for keyword in paper.keywords),
        ("AB", paper.abstract),
        ("N1", note(paper)),
        *(("N1", f"{name}: {value}") for name, value in untagged.items() if value),
    ]
    lines = [f"{tag}  - {' '.join(str(value).split())}\n" for tag, value in tags if value]
    return "".join(lines) + "ER  - \n"


def _family_first(name: str) -> str:
    """As in "van Dyke, Ann". A name that would not turn back is left as it is."""
    words = name.split()
    suffix = (
        [words.pop()] if len(words) > 2 and words[-1].rstrip(".") in ("Jr", "Sr", "III") else []
    )
    at = next((at for at, word in enumerate(words) if at and word.islower()), len(words) - 1)
    turned = ", ".join([" ".join(words[at:]), " ".join(words[:at]), *suffix])
    return turned if at > 0 and person(turned) == name else name

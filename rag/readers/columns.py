"""Which column, or key, of an export holds which field of a paper."""

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any

from rag.errors import UsageError

Columns = Mapping[str, str]
"""The user's own choice: a field, and the name of the column that holds it."""

# Lower case, letters and digits only. Where a file has several, the first that is filled wins.
_NAMES = {
    "id": """id paperid docid uid citationkey citekey bibtexkey key pmid pubmedid eid ut
        utuniquewosid corpusid lensid publicationid accessionnumber""",
    "title": """title papertitle articletitle documenttitle itemtitle primarytitle titles ti
        displayname name paper titel titre título titolo 标题 题名 篇名 题目 论文标题 论文题目
        title题名 タイトル 제목""",
    "abstract": """abstract abstractnote abstracttext paperabstract abstracts ab notesabstract
        summary summaries description text body contents zusammenfassung résumé resumen resumo
        摘要 论文摘要 summary摘要 要旨 抄録 초록""",
    "authors": """authorfullnames af authors author authornames authorsparsed authorlist
        authorshipsauthordisplayname authorshipsrawauthorname authorships authorstring creators
        creator au autoren autor auteurs autores 作者 author作者""",
    "year": """year publicationyear pubyear publishedyear yearpublished yearofpublication py issued
        publicationdate datepublished publisheddate published pubdate coverdate date jahr année año
        ano 年份 年 发表时间 year年 pubtime发表时间""",
    "venue": """venue journal sourcetitle publicationtitle containertitle booktitle journaltitle
        journalname conference conferencename primarylocationsourcedisplayname hostvenue so
        journalbook publication pubtitle proceedingstitle primarylocationdisplayname
        secondarytitle journalref zeitschrift
        期刊 会议 文献来源 source文献来源""",
    "url": """url link paperurl forumurl site urls articleurl documenturl landingpageurl
        primarylocationlandingpageurl openreviewurl dimensionsurl externalurl
        forum html pdflink pdfurl pdf openurllink 链接 url网址""",
    "keywords": """keywords authorkeywords keyword de manualtags tags indexkeywords automatictags
        keywordsdisplayname 关键词 keyword关键词""",
    "area": """area primaryarea researcharea researchareas subjectarea primarytopicdisplayname
        primarytopic fieldsofstudy primarycategory categories category sc 领域""",
    "doi": "doi di doilink",
    "arxiv_id": "arxivid arxiv",
    "openreview_id": "openreviewid",
    "pmid": "pmid pubmedid pm",
    "citation": "source",
    "title_derived": "titlederived",
    "derived_title": "derivedtitle",
    "model_written": "modelwritten",
}
_USUAL_NAMES = {field: names.split() for field, names in _NAMES.items()}
NAMEABLE = ("id", "title", "abstract", "authors", "year", "venue", "url", "keywords", "area", "doi")

Layout = dict[str, tuple[int, ...]]
"""Each field that a file has, and the places of its columns, the best first."""


def check_columns(columns: Columns) -> None:
    for field in columns:
        if field not in NAMEABLE:
            raise UsageError(f"--column cannot name {field}. Use one of: {', '.join(NAMEABLE)}.")


def find_layout(names: Sequence[str], columns: Columns) -> Layout:
    return _layout(tuple(names), tuple(columns.items()))


def pick_fields(layout: Layout, values: Sequence[Any]) -> dict[str, Any]:
    fields = {}
    for field, places in layout.items():
        for place in places:
            if place < len(values) and _is_filled(field, values[place]):
                fields[field] = values[place]
                break
    return fields


def missing_columns(names: Sequence[str], columns: Columns) -> list[str]:
    present = {_plain(name) for name in names}
    return [name for name in columns.values() if _plain(name) not in present]


def _is_filled(field: str, value: Any) -> bool:
    if field == "url" and isinstance(value, str):
        return "://" in value or value.startswith("www.")
    return bool(value.strip()) if isinstance(value, str) else value not in (None, [], {})


@functools.lru_cache(maxsize=256)
def _layout(names: tuple[str, ...], columns: tuple[tuple[str, str], ...]) -> Layout:
    places = {_plain(name): place for place, name in reversed(list(enumerate(names)))}
    if "ut" in places and "ti" in places:
        # Web of Science's ID column holds keywords.
        places["indexkeywords"] = places.pop("id", len(names))
    chosen = {field: _plain(name) for field, name in columns if _plain(name) in places}
    layout = {field: (places[name],) for field, name in chosen.items()}
    found: Layout = {
        field: tuple(places[n] for n in usual if n in places and n not in chosen.values())
        for field, usual in _USUAL_NAMES.items()
    }
    if "abstract" in places and "abstract" not in chosen.values():
        # An empty abstract is reported, never replaced by someone's summary or notes.
        found["abstract"] = (places["abstract"],)
    return {field: at for field, at in (found | layout).items() if at}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name[:200].casefold())

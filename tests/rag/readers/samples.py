"""The same two made-up papers in every text format. The second has no abstract."""

import json

TITLE = "Pollen Loads of Café Bees"
ABSTRACT = "Bees near cafés carried 12% more pollen—about $5 worth. We weighed 300 of them."
AUTHORS = ("Zoë van Dam", "Bo Wu")
VENUE = "Bee Letters"
DOI = "10.1234/bee.5"

_AUTHOR_OBJECTS = [{"name": name} for name in AUTHORS]
_WORDS = ABSTRACT.split()
_CSL = {
    "title": TITLE,
    "author": [
        {"given": "Zoë", "non-dropping-particle": "van", "family": "Dam"},
        {"given": "Bo", "family": "Wu"},
    ],
    "issued": {"date-parts": [[2021, 5]]},
    "DOI": DOI,
}
_FLAT = {"title": TITLE, "abstract": ABSTRACT, "authors": AUTHORS, "year": 2021, "venue": VENUE}


def _json(value):
    return json.dumps(value, ensure_ascii=False, indent=1)


SAMPLES = {
    "bibtex": f"""% saved by hand
@string{{bee = "Bee"}}
@article{{dam21,
  Title = {{Pollen {{L}}oads of Caf{{\\'e}} {{Bees}}}},
  author = "van Dam, Zo{{\\"e}} and
     Bo Wu and others",
  journal = bee # " Letters", year = 2021, doi = {{{DOI}}},
  % note = {{left out,
  abstract = {{Bees near cafés carried 12\\% more pollen---about \\$5 worth.
    We weighed 300 of them.}}
}}
@misc{{
  title = {{Wasps}}
}}
""",
    "ris": f"""Provider: A Database

TY  - JOUR
T1  - {TITLE}
A1  - van Dam, Zoë
A1  - Wu, Bo
Y1  - 2021/05//
JF  - {VENUE}
DO  - https://doi.org/{DOI}
N2  - {ABSTRACT[:9]}
{ABSTRACT[10:]}
ER  -
NL  - after the end
TY  - JOUR
TI  - Wasps
""",
    "nbib": f"""
PMID- 1
DP  - 2021 May
TI  - {TITLE}
LID - S1 [pii]
LID - {DOI} [doi]
AB  - {ABSTRACT[:9]}
      {ABSTRACT[10:]}
FAU - van Dam, Zoë
AU  - van Dam Z
FAU - Wu, Bo
AU  - Wu B
JT  - {VENUE}

PMID- 2
TI  - Wasps
""",
    "wos": f"""FN Clarivate Analytics Web of Science
VR 1.0
PT J
AF van Dam, Zoë
   Wu, Bo
TI Pollen Loads
   of Café Bees
SO {VENUE}
AB {ABSTRACT}
PY 2021
DI {DOI}
ER

PT J
TI Wasps
ER

EF""",
    "wos-tab": "PT\tAU\tTI\tSO\tID\tAB\tPY\tDI\tUT\n"
    f"J\tvan Dam, Zoë; Wu, Bo\t{TITLE}\t{VENUE}\tBEES\t{ABSTRACT}\t2021\t{DOI}\tWOS:1\t\n"
    "J\t\tWasps\t\t\t\t\t\tWOS:2\t\n",
    "endnote": f"%0 Journal Article\n%A van Dam, Zoë\n%A Wu, Bo\n%D 2021\n%T {TITLE}\n"
    f"%J {VENUE}\n%R {DOI}\n%X {ABSTRACT}\n\n%0 Book\n%T Wasps\n",
    "refworks": f"RT Journal Article\nA1 van Dam, Zoë;Wu, Bo\nT1 {TITLE}\nJF {VENUE}\nYR 2021\n"
    f"DO {DOI}\nAB {ABSTRACT}\n\nRT Book\nT1 Wasps\n",
    "cochrane": f"Record #1 of 2\nID: CN-1\nAU: van Dam, Zoë\nAU: Wu, Bo\nTI: {TITLE}\n"
    f"SO: {VENUE}\n"
    f"YR: 2021\nDOI: {DOI}\nAB: {ABSTRACT}\n\nRecord #2 of 2\nID: CN-2\nTI: Wasps\n",
    "pubmed-text": f"1. {VENUE}. 2021 May;3(1):1-9.\n\n{TITLE}\n\nZoë van Dam(1), Bo Wu(2).\n\n"
    f"Author information:\n(1)A hive.\n\n{ABSTRACT}\n\n© 2021 The authors.\n\nDOI: {DOI}\n"
    "PMID: 1 [Indexed for MEDLINE]\n\n\n2. Wasp J. 2020;1:1.\n\nWasps.\n\nWu B.\n\nPMID: 2\n",
    "csv": "Title,Authors,Year,Source title,DOI,Abstract\n"
    f'{TITLE},"Zoë van Dam, Bo Wu",2021,{VENUE},{DOI},{ABSTRACT}\n'
    "Wasps,,,,,[No abstract available]\n",
    "semicolons": "My search;;\nsep=;\n\nDocument Title;Author;Date;Journal;DOI;Abstract Note\n"
    f'{TITLE};"van Dam, Zoë; Wu, Bo";03.05.2021;{VENUE};{DOI};{ABSTRACT}\n;;;;;\nWasps;;;;;NA\n',
    "embase": "Title,Author Names,Source,DOI,Abstract\n"
    f'{TITLE},"van Dam, Zoë, Wu, Bo",{VENUE} (2021) 3:1 (1-9),{DOI},{ABSTRACT}\nWasps,,,,\n',
    "markdown-table": "# Bees\n\n| title | authors | year | venue | doi | abstract |\n"
    "|--|--|--|--|--|--|\n"
    f"| {TITLE} | Zoë van Dam and Bo Wu | 2021 | {VENUE} | {DOI} | {ABSTRACT} |\n| Wasps ||||||\n",
    "labelled": f"Title: {TITLE}\nAuthors: Zoë van Dam, Bo Wu\nYear: 2021\nVenue: {VENUE}\n"
    f"DOI: {DOI}\nAbstract: {ABSTRACT}\n\nTitle: Wasps\n",
    "jsonl": f'{json.dumps(_FLAT | {"doi": DOI}, ensure_ascii=False)}\n{{"title": "Wasps"}}\n',
    "csl": _json([_CSL | {"abstract": ABSTRACT, "container-title": VENUE}, {"title": "Wasps"}]),
    "crossref": _json(
        {
            "message": {
                "items": [
                    _CSL
                    | {
                        "title": [TITLE],
                        "container-title": [VENUE],
                        "abstract": f"<jats:title>Abstract</jats:title><jats:p>{ABSTRACT}</jats:p>",
                    },
                    {"title": ["Wasps"]},
                ]
            }
        }
    ),
    "semantic-scholar": _json(
        {
            "data": [
                _FLAT | {"paperId": "a1", "authors": _AUTHOR_OBJECTS, "externalIds": {"DOI": DOI}},
                None,
                {"paperId": "a2", "title": "Wasps", "abstract": None},
            ]
        }
    ),
    "openalex": _json(
        {
            "meta": {"count": 2},
            "results": [
                {
                    "display_name": TITLE,
                    "doi": f"https://doi.org/{DOI}",
                    "publication_year": 2021,
                    "authorships": [{"author": {"display_name": name}} for name in AUTHORS],
                    "primary_location": {"source": {"display_name": VENUE}},
                    "abstract_inverted_index": {w: [_WORDS.index(w)] for w in sorted(_WORDS)},
                },
                {"title": "Wasps", "abstract_inverted_index": None, "primary_location": None},
            ],
        }
    ),
    "openreview": _json(
        {
            "notes": [
                {
                    "id": "n1",
                    "pdate": 1620000000000,
                    "externalIds": [f"doi:{DOI}"],
                    "content": {k: {"value": v} for k, v in _FLAT.items() if k != "year"},
                },
                {"id": "n2", "content": {"title": "Wasps"}},
            ]
        }
    ),
    "pandas": _json(
        {
            k: {"0": v, "1": "Wasps" if k == "title" else None}
            for k, v in (_FLAT | {"doi": DOI}).items()
        }
    ),
    "pubmed-xml": f"""<?xml version="1.0"?><PubmedArticleSet><PubmedArticle><MedlineCitation>
<PMID>1</PMID><Article><Journal><JournalIssue><PubDate><MedlineDate>2021 Spring</MedlineDate>
</PubDate></JournalIssue><Title>{VENUE}</Title></Journal>
<ArticleTitle>Pollen Loads of <i>Café</i> Bees</ArticleTitle>
<Abstract><AbstractText>{ABSTRACT}</AbstractText></Abstract><AuthorList>
<Author><LastName>van Dam</LastName><ForeName>Zoë</ForeName></Author>
<Author><LastName>Wu</LastName><ForeName>Bo</ForeName></Author></AuthorList></Article>
</MedlineCitation><PubmedData><ReferenceList><Reference><ArticleIdList>
<ArticleId IdType="doi">10.9999/cited</ArticleId></ArticleIdList></Reference></ReferenceList>
<ArticleIdList><ArticleId IdType="doi">{DOI}</ArticleId></ArticleIdList></PubmedData>
</PubmedArticle><PubmedBookArticle><BookDocument><PMID>2</PMID><ArticleTitle>Wasps</ArticleTitle>
</BookDocument></PubmedBookArticle></PubmedArticleSet>""",
    "atom": f"""<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom">
<entry><id>http://arxiv.org/abs/2105.00001v2</id><title>{TITLE}</title>
<published>2021-05-03T00:00:00Z</published><summary>{ABSTRACT}</summary>
<author><name>Zoë van Dam</name></author><author><name>Bo Wu</name></author>
<arxiv:doi>{DOI}</arxiv:doi><arxiv:journal_ref>{VENUE}</arxiv:journal_ref></entry>
<entry><title>Wasps</title></entry></feed>""",
    "endnote-xml": f"""<xml><records><record><contributors><authors><author>van Dam, Zoë</author>
<author><style>Wu, Bo</style></author></authors></contributors><titles><title>{TITLE}</title>
<secondary-title>{VENUE}</secondary-title></titles><dates><year>2021</year></dates>
<electronic-resource-num>{DOI}</electronic-resource-num><abstract>{ABSTRACT}</abstract></record>
<record><titles><title>Wasps</title></titles></record></records></xml>""",
}

import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from rag.library import names
from rag.paper import Filters
from rag.text.names import Name
from tests.rag.library.helpers import ids, paper, three


@pytest.fixture
def library(library):
    library.add(three(), index=False)
    return library


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        (Filters(year_from=2021), ["bees"]),
        (Filters(year_to=2020), ["tides"]),
        (Filters(venue="orals"), ["tides"]),
        (Filters(venue="ora"), []),
        (Filters(area="Behaviour"), ["bees"]),
        (Filters(author="angstrom, zoe"), ["tides"]),
        (Filters(author="Zoë Wei"), []),
        (Filters(source="a.bib"), ["tides", "bees"]),
        (Filters(source="a.bib", year_from=2024, paper_ids=("bees", "rust")), ["bees"]),
        (Filters(paper_ids=()), []),
        (Filters(venue='" OR *'), []),
    ],
)
def test_filters(library, filters, expected):
    assert library.ids(filters) == [found.id for found in library.papers(filters)] == expected
    assert library.count(filters) == len(expected)
    assert sorted(ids(library.keyword_search(["the", "iron"], 9, filters))) == sorted(expected)


def test_paging_and_lookup(library):
    assert [found.id for found in library.papers(offset=1, limit=1)] == ["bees"]
    assert [found.id for found in library.get_many(["rust", "x", "tides"])] == ["rust", "tides"]
    library.add([paper(doi="10.1000/T", arxiv_id="2401.01234", openreview_id="aB3")], index=False)
    for text in ("doi:10.1000/t.", "arXiv:2401.01234v3", "aB3", " tides "):
        assert library.by_identifier(text).id == "tides"


def test_values_follow_another_writer(library, open_library):
    assert library.values("year") == {"2020": 1, "2024": 1}
    assert (library.lacking("year"), library.lacking("author")) == (1, 2)
    open_library().remove(["tides"])
    assert library.values("year") == {"2024": 1}


def test_keyword_search_stems_and_covers_every_field(library):
    for term, expected in [("dancing", "bees"), ("corrosion", "rust"), ("animals", "bees")]:
        assert ids(library.keyword_search([term], 5)) == [expected]
    assert ids(library.keyword_search(["salt spray", "spray salt"], 5)) == ["rust"]
    assert library.keyword_search(["spray salt"], 5) == []
    assert ids(library.keyword_search(["zinc", "moon"], 5, titles_only=True)) == ["tides"]
    assert library.document_frequency(["the", "zinc", "absent", ""]) == [2, 1, 0, 0]


def test_a_title_outweighs_an_abstract(library):
    pair = [paper("a", "Plain", "Comets return."), paper("b", "Comets", "Plain return.")]
    library.add(pair, index=False)
    assert ids(library.keyword_search(["comet"], 5)) == ["b", "a"]


def test_chinese_and_accents_are_searchable(library):
    chinese = paper("zh", "潮汐研究", "我们用OPPO加速强化学习训练。Café-based tests.")
    library.add([chinese], index=False)
    for term in ("如何加速训练", "oppo", "ＯＰＰＯ是什么", "潮", "cafe"):
        assert ids(library.keyword_search([term], 5)) == ["zh"]
    assert library.keyword_search(["练加"], 5) == []


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text('"*:^-+(){}\0 NEARORT\udce9汉')))
def test_no_term_acts_as_an_operator(library, terms):
    assert "rust" in ids(library.keyword_search([*terms, "zinc"], None))
    assert len(library.document_frequency(terms)) == len(terms)


def test_introducers_of_a_name_come_first(library):
    library.remove(["bees"])
    library.add([paper("user", "Hives", "It beats WAGGLE-Net."), three()[1]], index=False)
    found = [(id_, name.introduced) for id_, name in library.named("wagglenet")]
    assert found == [("bees", True), ("user", False)]
    assert library.introduced_names() == {"wagglenet": "WaggleNet"}


def test_new_name_rules_find_the_names_again(library, open_library, monkeypatch):
    monkeypatch.setattr(names, "NAMES_VERSION", names.NAMES_VERSION + 1)
    monkeypatch.setattr(names, "paper_names", lambda *text: [Name("new", "New", False)])
    reopened = open_library()
    assert len(reopened.named("new")) == 3
    assert reopened.named("wagglenet") == []


def test_listing_and_keyword_search_load_no_model_and_no_chroma(library):
    library.index()
    code = """
import pathlib, sys
from rag.library import Library
from rag.settings import Settings
library = Library.open(pathlib.Path(sys.argv[1]), Settings())
assert list(library.papers()) and library.keyword_search(["moon"], 1) and library.info()
print(*{"chromadb", "torch", "onnxruntime", "huggingface_hub"} & set(sys.modules), end="")
"""
    assert subprocess.check_output([sys.executable, "-c", code, library.folder]) == b""

import json

import pytest


@pytest.fixture
def paper(read):
    return lambda **fields: read(json.dumps([{"abstract": "Some text."} | fields]))[0][0]


@pytest.mark.parametrize(
    ("given", "names"),
    [
        ("Lee, Ann", ["Ann Lee"]),
        ("Ann Lee, Bo Wu, and Cy Ray Jr.", ["Ann Lee", "Bo Wu", "Cy Ray Jr."]),
        ("Lee, A. B., Wu, B.", ["A. B. Lee", "B. Wu"]),
        ("Lee A.B., Wu B.", ["Lee A.B.", "Wu B."]),
        ("Lee, Ann (5719385237); Ray, Cy, Jr.", ["Ann Lee", "Cy Ray Jr."]),
        ("['Ann Lee', \"Bo O'Wu\"]", ["Ann Lee", "Bo O'Wu"]),
        (["Ministry of Health, Labour and Welfare"], ["Ministry of Health, Labour and Welfare"]),
        ("张三，李四", ["张三", "李四"]),
        ("NA", []),
    ],
)
def test_authors(paper, given, names):
    assert list(paper(authors=given).authors) == names


@pytest.mark.parametrize(
    "year", [2021, 2021.0, "2,021", "5/3/2021", "20210503", "c2021", "2021-05"]
)
def test_years(paper, year):
    assert paper(year=year).year == 2021


def test_identifiers_come_from_links_and_links_from_identifiers(paper):
    assert paper(url="https://arxiv.org/pdf/2105.00001v3").arxiv_id == "2105.00001"
    assert paper(doi="10.48550/arXiv.2105.00001").url == "https://arxiv.org/abs/2105.00001"
    assert paper(url="https://openreview.net/forum?id=aB3").id == "aB3"
    assert paper(url="javascript://alert(1)").url is None


def test_a_paper_without_an_id_is_known_by_its_cleaned_text_and_title(paper):
    assert paper().id == paper(abstract="Abstract: Some  *text*.").id
    assert paper(title="A").id != paper(title="B").id


def test_the_original_and_the_flags_are_kept(paper):
    read = paper(abstract=r"5\% more", title="T", title_derived=True, model_written=True)
    assert (read.abstract, read.original) == ("5% more", r"5\% more")
    assert read.title_derived and read.model_written


def test_paper_copilot_gives_venue_and_year_in_bibtex(paper):
    read = paper(
        bibtex="@inproceedings{k,\nbooktitle={Bee Meeting},\nyear={2024},\n}", status="Oral"
    )
    assert (read.venue, read.year) == ("Bee Meeting, Oral", 2024)

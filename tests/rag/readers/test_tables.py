import datetime
import io

import openpyxl
import pytest

from rag.errors import UsageError

ODD = "Nom,Contenu,Summary\nBees,They fly.,my note\n"


def test_named_columns_win_over_the_usual_names(read):
    [paper], _ = read(ODD, "a.csv", columns={"title": "nom", "abstract": "Contenu"})
    assert (paper.title, paper.abstract) == ("Bees", "They fly.")


def test_named_keys_of_json(read):
    [paper], _ = read('[{"n": "Bees", "c": "They fly."}]', columns={"title": "n", "abstract": "c"})
    assert (paper.title, paper.abstract) == ("Bees", "They fly.")


def test_a_table_with_no_abstracts_says_which_columns_it_has(read):
    _, [skipped] = read("Nom;Contenu\nBees;They fly.\n", "a.csv")
    assert "found: Nom, Contenu" in skipped.reason
    assert "--column abstract=NAME" in skipped.reason


def test_a_wrong_column_or_field_is_named(read):
    papers, [skipped] = read(ODD, "a.csv", columns={"abstract": "Texte"})
    assert not papers
    assert "no column is called Texte" in skipped.reason
    with pytest.raises(UsageError, match="cannot name colour"):
        read(ODD, columns={"colour": "Nom"})


def test_one_column_and_cells_of_several_lines(read):
    papers, _ = read('abstract\n"One, and\n\n""two""."\nThree.\n', "a.csv")
    assert [paper.abstract for paper in papers] == ['One, and "two".', "Three."]


def test_quotes_that_the_writer_did_not_double(read):
    [paper], _ = read('title,abstract\n"The "new" normal, again","Text."\n')
    assert paper.abstract == "Text."


def test_a_quote_in_unquoted_tab_separated_text_swallows_no_row(read):
    papers, _ = read('PT\tAU\tTI\tSO\tAB\tUT\nJ\tA\t"Open\tS\tOne.\t1\nJ\tA\tShut"\tS\tTwo.\t2\n')
    assert [(p.id, p.title) for p in papers] == [("1", '"Open'), ("2", 'Shut"')]


def test_every_sheet_of_a_workbook_with_title_rows_numbers_and_dates(read):
    workbook = openpyxl.Workbook()
    workbook.active.append(["Notes only"])
    for name, year in (("A", 2020.0), ("B", datetime.date(2021, 5, 3))):
        sheet = workbook.create_sheet(name)
        for row in (
            ["My search"],
            [],
            ["ID", "Title", "Abstract", "Year"],
            [7, name, "Text.", year],
        ):
            sheet.append(row)
    sheet.append([8, "Empty"])
    content = io.BytesIO()
    workbook.save(content)
    papers, [skipped] = read(content.getvalue(), "a.xlsx")
    assert [(p.id, p.title, p.year) for p in papers] == [("7", "A", 2020), ("7", "B", 2021)]
    assert skipped.where.endswith("sheet B, row 5")

import re

from evals.html_report import report_html
from evals.question_file import Question
from evals.report import build_report
from evals.run import Result
from tests.evals.helpers import MOTH, TIDE, answer, make_run


def test_the_page_stands_alone_and_shows_failures_as_text():
    markup = "<script>alert(1)</script>"
    questions = [
        Question(id="bad", question=markup, kind=r"$\oops$", gold=("tide", "lost")),
        Question(id="good", question="A passing question", gold=("tide",)),
    ]
    results = {
        "bad": Result(ranking=("moth",), answer=answer(markup, papers=(MOTH,))),
        "good": Result(ranking=("tide",), answer=answer()),
    }
    page = report_html(build_report(make_run(questions, results, bm25={"bad": Result(ranking=())})))

    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert TIDE.abstract in page
    assert MOTH.abstract in page
    assert "lost was not found" in page
    assert "A passing question" not in page
    links = re.findall(r'(?:src|href)="([^"]{5})', page)
    assert set(links) == {"data:", "#fail"}

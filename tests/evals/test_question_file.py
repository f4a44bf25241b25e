from collections import Counter

import pytest

from evals.question_file import Question, find_gold, read_questions, sample
from rag.errors import UsageError
from rag.library import Library
from rag.settings import load_settings
from tests.evals.helpers import PAPERS, write_lines


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_question_and_its_gold_are_enough(tmp_path, encoding):
    path = tmp_path / "q.jsonl"
    text = '{"question": "Où?", "gold": 12}\r\n\r\n{"question": "Why?", "gold": []}\r\n'
    path.write_bytes(text.encode(encoding))
    assert read_questions(path) == [
        Question(id="line-1", question="Où?", gold=("12",)),
        Question(id="line-3", question="Why?", kind="no_such_paper"),
    ]


def test_kinds_and_must_may_be_written_loosely(tmp_path):
    record = {"question": "?", "gold": "a", "kind": "Not-stated", "must": ["x", [2.5, "y"]]}
    [read] = read_questions(write_lines(tmp_path / "q.jsonl", [record]))
    assert (read.kind, read.must) == ("not_stated", (("x",), ("2.5", "y")))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not a JSON object"),
        pytest.param("[" * 100_000, "not a JSON object", id="nested"),
        ('{"question": "\\ud800", "gold": ["a"]}', "not a JSON object"),
        ('{"question": " ", "gold": ["a"]}', "no question"),
        ('{"question": "?"}', "no gold"),
        ('{"question": "?", "gold": [], "kind": "compare"}', "no gold"),
        ('{"question": "?", "gold": [{}]}', "gold holds"),
        ('{"question": "?", "gold": ["a"], "must": [[""]]}', "must holds"),
        ('{"question": "?", "gold": ["a"], "gold_phrases": ["x", "y"]}', "differ in length"),
        ('{"question": "?", "gold": ["a"], "id": 1}', "taken"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, message):
    path = tmp_path / "q.jsonl"
    path.write_text('{"id": "1", "question": "?", "gold": ["a"]}\n' + line)
    with pytest.raises(UsageError, match=f"line 2: .*{message}"):
        read_questions(path)


def test_a_sample_is_repeatable_and_keeps_the_proportions():
    questions = [Question(id=str(i), question="?", kind="ab"[i >= 30]) for i in range(40)]
    chosen = sample(questions, 8)
    assert Counter(question.kind for question in chosen) == {"a": 6, "b": 2}
    assert chosen == sample(questions, 8)
    assert sample(questions, 99) == questions


def test_gold_is_found_by_id_then_by_a_phrase_that_one_paper_holds(tmp_path):
    library = Library.open(tmp_path / "library", load_settings(), create=True)
    library.add(PAPERS, index=False)
    phrases = {"tide": "light traps", "other": "Light  Traps", "common": "we ", "gone": "zebra"}
    questions = [
        Question(id=gold, question="?", gold=(gold,), gold_phrases=(phrase,))
        for gold, phrase in phrases.items()
    ]
    resolved, missing = find_gold(questions, library)
    library.close()
    assert [question.gold[0] for question in resolved] == ["tide", "moth", "common", "gone"]
    assert missing == {"common": "2 papers hold its phrase", "gone": "not in the library"}

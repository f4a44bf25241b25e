import pytest

from rag.answering.check import MAX_DRAFT_CHARACTERS, check_draft, draft_sentences
from rag.answering.verify import Verifier
from rag.errors import UsageError
from rag.settings import load_settings
from tests.rag.answering.checking import FELL, TARN


def check(text):
    return check_draft(text, lambda sentence: [FELL, TARN], Verifier(load_settings()))


@pytest.mark.parametrize(
    ("draft", "expected"),
    [
        (r"Tarn~\citep[p.~3]{a,b} saves 41\% of it.", ["Tarn saves 41% of it."]),
        ("Tarn (Lee et al., 2024; Kim & Roy, 2023a) is fast [3, 4].", ["Tarn is fast."]),
        ("Tarn is fast [@lee2024] on [0, 1].", ["Tarn is fast on [0, 1]."]),
        (r"\citet{lee} show that it is fast.", ["The authors show that it is fast."]),
        ("As Lee et al. (2024) show, it is fast.", ["As the authors show, it is fast."]),
        ("\\section{Work}\r\nTarn is\r\n% old\r\nfast. So is it.", ["Tarn is fast.", "So is it."]),
        ("# Work\n- **Tarn** is fast\n- FellNet is small", ["Tarn is fast", "FellNet is small"]),
    ],
)
def test_marks_and_markup_are_not_checked(draft, expected):
    assert draft_sentences(draft) == expected


@pytest.mark.parametrize(
    "draft", [" \n", r"\cite{a}", "x" * (MAX_DRAFT_CHARACTERS + 1), "Go. " * 201]
)
def test_an_empty_or_huge_draft_is_refused(draft):
    with pytest.raises(UsageError, match="draft"):
        check(draft)


def test_each_sentence_gets_its_papers():
    findings = check(
        r"Tarn lowers latency by 18\% \cite{tarn}. FellNet is slower than its teacher on phones. "
        "Tarn cuts memory use by 41%. FellNet runs 9x faster than its teacher on phones. "
        "Bananas ripen faster in paper bags. Tarn 将内存使用减少了。"
    )
    sides = [
        ([p.paper.id for p in finding.supporting], [p.paper.id for p in finding.contradicting])
        for finding in findings
    ]
    assert sides == [
        (["tarn"], []),
        ([], ["fell"]),
        ([], ["tarn"]),
        ([], ["fell"]),
        ([], []),
        ([], []),
    ]
    assert [bool(finding.unchecked) for finding in findings] == [False] * 5 + [True]
    (shown,) = findings[2].to_json()["contradicting"]
    assert shown["quote"] == TARN.abstract[shown["start"] : shown["end"]]
    assert "up to 41%" in shown["reason"]

import pytest

from rag.text.names import introduced_names, name_key, paper_names


@pytest.mark.parametrize(
    ("title", "abstract", "names"),
    [
        ("Kite: A Light Parser", "Parsing is slow.", ["Kite"]),
        ("Beyond Accuracy: A Study", "We study metrics.", []),
        ("", "We propose Gated Decay (GD), a regulariser.", ["GD", "Gated Decay"]),
        ("", "We present a fast solver, dubbed QuickSolve.", ["QuickSolve"]),
        ("", "We propose LLM-based agents that plan.", []),
        ("", "We propose FooNet to lower the mean error (ME).", ["FooNet"]),
        ("", "We present FooNet v2, a successor.", ["FooNet v2"]),
    ],
)
def test_introduced_names(title, abstract, names):
    assert sorted(introduced_names(title, abstract)) == sorted(names)


def test_a_mention_is_not_an_introduction_and_keeps_its_expansion():
    abstract = "We propose FooNet, which beats Direct Preference Optimization (DPO)."
    names = {name.text: name for name in paper_names("", abstract)}
    assert names["FooNet"].introduced
    assert not names["DPO"].introduced
    assert names["DPO"].expansion == "Direct Preference Optimization"


def test_spellings_share_a_key_and_versions_do_not():
    assert name_key("Alpaca-Eval") == name_key("AlpacaEval") == name_key("alpaca eval")
    assert len({name_key("Foo"), name_key("Foo++"), name_key("Foo2")}) == 3

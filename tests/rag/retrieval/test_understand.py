import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.conversation import Conversation
from rag.errors import UsageError
from rag.paper import Filters


@pytest.fixture
def understand(small_engine):
    def run(question, focus=(), filters=Filters()):
        return small_engine.finder().understand(question, Conversation(focus=focus), filters)

    return run


def named(query):
    return sorted(id_ for target in query.targets for id_ in target.paper_ids)


@pytest.mark.parametrize(
    ("question", "ids"),
    [
        ("How fast is TIDE?", ["tide"]),
        ("how does riptide work", ["riptide"]),
        ("What is PRISM?", ["prism-proteins", "prism-vision"]),
        ("TIDE vs. RIPTIDE", ["riptide", "tide"]),
        ("what does strato-quant keep", ["quant"]),
        ("What does StratoQaunt keep?", ["quant"]),
        ("Summarise https://doi.org/10.5555/tide.2024", ["tide"]),
        ("What is arXiv:2401.01234v2 about?", ["tide"]),
        ("In 'correcting unsafe reasoning steps', what is lowered?", ["ipo"]),
        ("Lipid Storage in the Fasting Liver", ["liver"]),
        ("TIDE能加速多少倍？", ["tide"]),
        ("What is SimPO?", []),
        ("What is STIDE?", []),
    ],
)
def test_names_resolve_to_papers(understand, question, ids):
    assert named(understand(question)) == ids


def test_an_acronym_is_shown_with_every_meaning(understand):
    (notice,) = understand("What is IPO?").notices
    assert "Intervened Preference Optimization" in notice
    assert "Identity Preference Optimization" in notice


def test_spellings_of_a_name_find_the_same_papers(understand):
    for spelling in ("AlpacaEval", "Alpaca-Eval"):
        (mention,) = understand(f"results on {spelling}").others
        assert sorted(mention.paper_ids) == ["riptide", "tide"]


@pytest.mark.parametrize(
    ("question", "filters"),
    [
        ("Which orals are about scheduling?", Filters(venue="oral")),
        ("papers from 2022 about glass", Filters(year_from=2022, year_to=2022)),
        ("papers since 2024 on training", Filters(year_from=2024)),
        ("papers by Gamma Placeholder", Filters(author="Gamma Placeholder")),
        ("papers in the alignment area", Filters(area="alignment")),
        ("what is in systems.bib on training", Filters(source="systems.bib")),
        ("What is inhibited by PPAR?", Filters()),
        ("What caused the deaths in 2024?", Filters()),
        ("papers from 1999 about glass", Filters()),
        ("Which spotlights are about scheduling?", Filters()),
    ],
)
def test_filters_are_inferred_only_where_the_library_has_the_value(understand, question, filters):
    assert understand(question).filters == filters


def test_filters_are_shown_with_how_many_papers_lack_the_field(understand):
    (notice,) = understand("glass", filters=Filters(venue="oral")).notices
    assert notice == "Filters: venue oral (5 have no venue). 1 of 7 papers."


@pytest.mark.parametrize(
    ("question", "ids"),
    [
        ("and on short texts?", ["tide"]),
        ("what does it stream?", ["tide"]),
        ("GPU utilisation?", ["tide"]),
        ("How does it compare with RIPTIDE?", ["riptide", "tide"]),
        ("What about StratoQuant?", ["quant"]),
        ("What about ZorbNet?", []),
        ("Is there a paper on protein folding?", []),
        ("how are reflections in photographs separated", []),
        ("What is an apple?", []),
        ("What's the capital of Mongolia?", []),
    ],
)
def test_a_follow_up_keeps_the_paper_and_a_new_subject_drops_it(understand, question, ids):
    assert named(understand(question, focus=("tide",))) == ids


def test_typos_are_mended_and_request_words_are_dropped(understand):
    query = understand("Is there a paper that separates reflectoins in photografs?")
    assert query.wants_papers
    assert query.subject.startswith("separates reflections in")


@pytest.mark.parametrize("question", ["", " \n", "x" * 4001])
def test_empty_and_huge_questions_are_refused(understand, question):
    with pytest.raises(UsageError):
        understand(question)


@given(st.lists(st.sampled_from([*"\"'()*:^§$\\-?\0\ud800中", " ", "TIDE", " OR ", "by ", "2024"])))
def test_no_text_acts_as_syntax(small_engine, pieces):
    question = "NEAR " + "".join(pieces)
    query = small_engine.finder().understand(question, Conversation(), Filters())
    assert named(query) in ([], ["tide"])

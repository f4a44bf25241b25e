import pytest


def said(answer):
    return " ".join(sentence.text for sentence in answer.sentences)


def test_a_fact_is_quoted_with_exact_offsets(small_engine):
    answer = small_engine.ask("How much does TIDE speed up training?")
    (sentence,) = answer.sentences
    (citation,) = sentence.citations
    assert (answer.status, sentence.verdict, answer.llm) == ("answered", "quoted", "none")
    assert "2.4×" in citation.quote
    assert answer.papers[0].abstract[citation.start : citation.end] == citation.quote
    assert answer.text.endswith("[1]")


def test_a_sentence_that_starts_with_it_brings_its_antecedent(small_engine):
    answer = small_engine.ask("What does TIDE stream to the reward model?")
    assert "We present TIDE, a scheduler that overlaps generation with scoring. It" in said(answer)


def test_a_missing_detail_names_the_paper_and_links_to_it(small_engine):
    answer = small_engine.ask("What learning rate does TIDE use?")
    assert (answer.status, answer.sentences) == ("not_stated", ())
    assert [paper.id for paper in answer.papers] == ["tide"]
    assert "https://example.org/tide" in answer.text


@pytest.mark.parametrize(
    "question", ["What is an apple?", "How fast is ZorbNet?", "Is there a paper on medieval bread?"]
)
def test_nothing_fits(small_engine, question):
    answer = small_engine.ask(question)
    assert (answer.status, answer.papers) == ("no_match", ())


def test_an_unknown_name_offers_near_ones(small_engine):
    answer = small_engine.ask("How accurate is AstroQuant?")
    assert answer.status == "no_match"
    assert "Near names: StratoQuant" in answer.text


def test_a_name_that_is_only_mentioned_is_not_given_a_paper(small_engine):
    answer = small_engine.ask("What learning rate does SimPO use?")
    assert answer.status == "no_match"
    assert "only mentioned" in answer.text


@pytest.mark.parametrize("question", ["hello", "Thanks!", "What can you do?"])
def test_small_talk_cites_nothing(small_engine, question):
    answer = small_engine.ask(question)
    assert (answer.status, answer.papers, answer.sentences) == ("chat", (), ())


def test_a_false_premise_gets_the_true_figure(small_engine):
    answer = small_engine.ask("Why does RIPTIDE improve helpfulness by 45%?")
    assert "12%" in said(answer)
    assert "does not mention 45" in " ".join(answer.notices)


def test_a_partly_stated_question_gets_that_part_and_a_notice(small_engine):
    answer = small_engine.ask("How much does TIDE speed up training, and what batch size is used?")
    assert "2.4×" in said(answer)
    assert "batch size" in " ".join(answer.notices)


def test_a_contrast_quotes_both_papers(small_engine):
    answer = small_engine.ask("How do TIDE and RIPTIDE differ?")
    cited = {c.paper_id for sentence in answer.sentences for c in sentence.citations}
    assert cited == {"tide", "riptide"}


def test_a_shared_name_gives_all_its_papers_unless_the_question_picks_one(small_engine):
    assert len(small_engine.ask("What is PRISM?").papers) == 2
    answer = small_engine.ask("How many contacts does PRISM need to fold a protein?")
    assert [paper.id for paper in answer.papers] == ["prism-proteins"]
    assert "2 papers go by PRISM" in " ".join(answer.notices)


def test_a_search_for_a_paper_gives_a_line_for_each_candidate(small_engine):
    answer = small_engine.ask("Is there work showing a quantiser is really a lattice algorithm?")
    assert answer.papers[0].id == "quant"
    assert len(answer.sentences) == len(answer.papers)


def test_a_follow_up_and_a_chinese_question(small_engine):
    conversation = small_engine.replay(["What is TIDE?"])
    assert "31%" in said(small_engine.ask("and GPU utilisation?", conversation=conversation))
    assert "98.5%" in said(small_engine.ask("StratoQuant 能保留多少准确率？"))


def test_who_and_where_come_from_the_record(small_engine):
    (sentence,) = small_engine.ask("Who are the authors of TIDE?").sentences
    assert sentence.verdict == "computed"
    assert sentence.text.endswith("Alpha Example, Beta Sample")
    assert small_engine.ask("Where was StratoQuant published?").status == "not_stated"

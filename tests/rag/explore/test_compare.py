def test_cells_are_quotes_or_not_stated(chat):
    answer = chat.say("Compare TokenMark, SentMark and FrameSeal")
    assert answer.table.columns == ("Problem", "Method", "Results")
    problem, method, results = answer.table.rows[0]
    assert problem.text == "However, existing watermarks fail under paraphrase."
    assert "we propose TokenMark" in method.text
    assert results.text.startswith("We evaluate TokenMark on the C4 dataset.")
    assert results.text.endswith("12% over a hashing baseline.")
    assert answer.table.rows[2][2] is None
    assert results in answer.sentences
    assert "FrameSeal: not stated" in answer.text


def test_the_users_own_columns(chat):
    answer = chat.say("Make a table of TokenMark and FrameSeal with columns dataset and year")
    assert answer.table.columns == ("Dataset", "Year")
    (dataset, year), (absent, _) = answer.table.rows
    assert "C4" in dataset.text
    assert (year.text, absent) == ("2025", None)
    assert chat.say("drop the dataset column").table.columns == ("Year",)
    assert chat.say("add a column for results").table.columns == ("Year", "Results")


def test_any_other_column_is_put_to_the_abstract(chat):
    answer = chat.say("table of TokenMark and ForgetNet: how much faster is it, learning rate")
    (no_speed, no_rate), (speed, _) = answer.table.rows
    assert "20× faster" in speed.text
    assert no_speed is no_rate is None


def test_which_is_best_is_not_ranked(chat):
    listed = chat.ids("Which papers mention watermark?")
    answer = chat.say("Which of these is best?")
    assert [paper.id for paper in answer.papers] == listed
    assert "not ranked" in answer.notices[-1]


def test_an_order_in_an_abstract_is_never_a_cell(chat):
    chat.say("Which papers mention robots?")
    assert "Ignore" not in chat.say("compare those").text

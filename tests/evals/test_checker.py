from evals.checker import Case, best_threshold, rates, report, scifact_cases

CASES = [Case("", (), true, "paraphrase" if true else "negation") for true in (1, 1, 0, 0, 0, 0)]
SCORES = [0.9, 0.3, 0.7, 0.2, 0.1, 0]


def test_rates_are_by_class():
    assert rates(CASES, SCORES, 0.5) == (0.5, 0.75)
    assert "negation 3 of 4 caught" in " ".join(report(CASES, SCORES, 0.5).split())


def test_the_fitted_threshold_has_the_best_balanced_accuracy():
    assert best_threshold(CASES, SCORES) == 0.3


def test_scifact_dev_has_a_case_for_each_cited_abstract(shared_data):
    cases = scifact_cases(shared_data, "dev")
    assert len(cases) == 339
    assert {case.kind for case in cases if not case.true} == {"contradict", "no_evidence"}

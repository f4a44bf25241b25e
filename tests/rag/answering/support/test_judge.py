"""The rules in code. The model here agrees with everything."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.answering.support.judge import THRESHOLD, judge
from rag.answering.support.source import read_source
from rag.answering.support.voice import is_copy
from tests.rag.answering.checking import Agrees, paper

# An abstract, a faithful claim, and one that differs from it by a single error.
CASES = [
    ("It saves up to 41% of memory.", "It saves as much as 41%.", "It saves 41%."),
    ("It saves up to 41% of memory.", "It saves 41% at most.", "It saves at least 41%."),
    ("It saves over 20% of memory.", "It saves more than 20%.", "It saves 20%."),
    ("It saves 20% of memory.", "It saves 20 percent.", "It saves more than 20%."),
    ("It saves 21.3% of memory.", "It saves about 21%.", "It saves 21%."),
    ("It has 17,512 problems.", "It has over 17,000 problems.", "It has over 18,000 problems."),
    ("It has 1,000,000 pairs in all.", "It has 1M pairs.", "It has 1B pairs."),
    ("It runs 3-13x faster.", "It is up to 13 times faster.", "It is 13 times faster."),
    ("It gains 4 points on recall.", "It gains four points.", "It gains 4%."),
    ("It gives a 9% relative gain.", "It gains a relative 9%.", "It gains 9%."),
    ("It gains 3.5% on average.", "Its average gain is 3.5%.", "It gains 3.5%."),
    ("Steps fall from 256 to 24.", "Steps go from 256 to 24.", "Steps go from 24 to 256."),
    ("It takes 24% fewer steps and 35% less time.", "Time falls by 35%.", "Steps fall by 35%."),
    ("It lifts recall by 11% and F1 by 13%.", "F1 rises by 13%.", "Recall rises by 13%."),
    ("It spans 40 countries and 10 languages.", "It has ten languages.", "It has 40 languages."),
    (
        "It gains 12.6 and 14.1 points on DocQA and BookSum, respectively.",
        "It gains 14.1 and 12.6 points on BookSum and DocQA, respectively.",
        "On BookSum it gains 12.6 points.",
    ),
    (
        "It beats both PlainNet (58.6%) and WideNet (70.9%).",
        "WideNet gets 70.9%.",
        "PlainNet gets 70.9%.",
    ),
    ("It is tested on maths, code and law.", "It has three tests.", "It has nine tests."),
    ("It beats AxNet and BxNet by 11% and 2%.", "It beats BxNet by 2%.", "It beats BxNet by 11%."),
    ("It is tested on CIFAR-100.", "Tests used CIFAR100.", "Tests used CIFAR-10."),
    ("It is tested on GPT-4o.", "Tests are GPT-4o-based.", "Tests used GPT-4."),
    ("It tunes large language models.", "It tunes LLMs.", "It tunes VLMs."),
    ("It tunes a mixture of experts.", "It tunes an MoE.", "It tunes an MoA."),
    ("It uses low-rank adaptation.", "It uses LoRA.", "It uses DoRA."),
    ("It uses tests.", "It uses yellow mottle virus (YeMV).", "It uses yellow mottle virus (TMV)."),
    (
        "It uses WHO data.",
        "It uses World Health Organization data.",
        "It uses World Trade Organization data.",
    ),
    ("It tunes Qwen3-4B and Llama-8B.", "It tunes an 8B model.", "It tunes Qwen3-8B."),
    ("It is tested on maze games.", "Tests use maze games.", "Tests use Atari games."),
    ("Pruning may harm recall.", "Pruning can harm recall.", "Pruning harms recall."),
    (
        "Sparse probes outperform dense baselines on proteins.",
        "Dense baselines are worse than sparse probes.",
        "Dense baselines beat sparse probes.",
    ),
]


def fault(claim, abstract):
    return judge(claim, read_source(paper(abstract)), Agrees()).fault


@pytest.mark.parametrize(("abstract", "true", "false"), CASES)
def test_code_tells_the_error_from_the_paraphrase(abstract, true, false):
    assert fault(true, abstract) is None
    assert fault(false, abstract)


@pytest.mark.parametrize(("abstract", "false"), [(case[0], case[2]) for case in CASES])
def test_no_reading_outweighs_a_fault(abstract, false):
    graded = judge(false, read_source(paper(abstract)), Agrees(), graded=True)
    assert graded.fault
    assert graded.score < THRESHOLD


def test_a_fault_says_what_the_abstract_has():
    assert "up to 41%" in fault("It saves 41%.", "It saves up to 41% of memory.")


@pytest.mark.parametrize(
    "claim", ["Loss changes by 3.", "Loss changes by -3%.", "Loss changes by -0.3."]
)
def test_signs_and_units_count_in_a_copy(claim):
    assert not is_copy(claim, *first_line("Loss changes by -3."))


def test_it_is_not_the_method_before_the_method_is_introduced():
    assert not is_copy("Tarn is slow.", *first_line("It is slow. We propose Tarn, which is not."))


def first_line(abstract):
    source = read_source(paper(abstract))
    return source.lines[0], source


WORDS = (
    "3 4.5% 7B two to from and , ( ) / up over between respectively LongQA gain than beats - We It"
)
texts = st.lists(st.sampled_from(WORDS.split()), max_size=14).map(" ".join)


@given(texts, texts)
def test_any_claim_and_abstract_get_a_score(claim, abstract):
    assert 0 <= judge(claim, read_source(paper(abstract)), Agrees()).score <= 1

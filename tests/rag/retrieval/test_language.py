import pytest

from rag.engine import Engine
from rag.paper import Paper
from rag.retrieval.language import gloss, is_english
from rag.settings import load_settings
from tests.small_library import PAPERS


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("What is the α-divergence of de Finetti's model?", True),
        ("Welche Methode trennt Spiegelungen?", False),
        ("¿Cuántos contactos necesita?", False),
        ("TIDE 能加速多少倍？", False),
        ("Какой метод быстрее?", False),
    ],
)
def test_languages_are_told_apart(text, english):
    assert is_english(text) == english


def test_a_chinese_question_is_glossed_with_its_question_word_first():
    assert gloss("TIDE 的准确率提升了多少？") == "how much TIDE accuracy improve"


def test_the_multilingual_preset_crosses_languages_both_ways(tmp_path):
    bees = Paper(
        id="bees",
        title="蜜蜂如何导航",
        abstract="我们研究了蜜蜂的导航方式。实验表明，蜜蜂依靠偏振光辨别方向。",
    )
    settings = load_settings(library=tmp_path / "library", llm="none", preset="multilingual")
    engine = Engine(settings, create=True)
    engine.own_library().add([*PAPERS, bees])
    for question, paper in {
        "有没有去除照片中玻璃反光的方法？": "prism-vision",
        "Welche Methode trennt Spiegelungen in Fotos?": "prism-vision",
        "How do bees find their direction?": "bees",
        "蜜蜂靠什么辨别方向？": "bees",
    }.items():
        answer = engine.ask(question)
        assert (answer.status, [found.id for found in answer.papers[:1]]) == ("answered", [paper])
    assert engine.ask("Wie backe ich einen Apfelkuchen?").status == "no_match"
    engine.close()

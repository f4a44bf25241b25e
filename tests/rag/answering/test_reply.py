import pytest
from hypothesis import given
from hypothesis import strategies as st

from rag.answering.reply import ReplyReader, has_link


def read(text, step, cut=False):
    reader = ReplyReader("Rewards lie in [0, 1]. We use ImageNet (2012).")
    sentences, drafts = [], []
    for at in range(0, len(text), step):
        sentences += reader.feed(text[at : at + step])
        drafts.append(reader.draft)
    return sentences + reader.finish(cut=cut), " ".join(drafts)


@pytest.mark.parametrize("step", [1, 4, 1000])
@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "It is 1.8x faster, e.g. on GSM8K. It is.",
            ["It is 1.8x faster, e.g. on GSM8K.", "It is."],
        ),
        ("<think>Say 99. Or not.</think>\n\nIt works.", ["It works."]),
        ("It works. <THINK>Say 99. And never close", ["It works."]),
        ("It works [99].[1, 2] It scales [^3][[4]] (Paper 2).", ["It works.", "It scales."]),
        ("它有效【99†source】。它很快［2］。", ["它有效。", "它很快。"]),
        ("It works (Smith et al., 1999; Li & Wu, 2020a).", ["It works."]),
        ("Smith et al. (2020) show that it works.", ["The authors show that it works."]),
        ("Kestrel (2025) works (Smith, 2020).", ["Kestrel works."]),
        (
            "Rewards lie in [0, 1] on ImageNet (2012).",
            ["Rewards lie in [0, 1] on ImageNet (2012)."],
        ),
        ("It wins (CVPR 2024) if x<y and 2*3 > 5.", ["It wins (CVPR 2024) if x<y and 2*3 > 5."]),
        (
            "## Answer\nIn short:\n- **It** works.\n2. It *does* scale.",
            ["It works.", "It does scale."],
        ),
        ("The text states that it works.", ["It works."]),
        ("It works. It also scales to", ["It works."]),
        ("It wo\x1brks\u202e.", ["It works."]),
    ],
)
def test_only_plain_whole_sentences_come_out(text, sentences, step):
    found, drafts = read(text, step)
    assert found == sentences
    assert "99" not in drafts
    assert "think" not in drafts.lower()


def test_a_cut_inside_a_number_is_not_an_end():
    assert read("It works. It is faster by 1.", 1, cut=True)[0] == ["It works."]
    assert read("It is faster by 1.", 1)[0] == ["It is faster by 1."]


@pytest.mark.parametrize(
    "text",
    [
        "![x](/file)",
        "[here](page)",
        "see https://a.example",
        "www.a.example",
        "a.example/path",
        "<img src=x>",
        "<script>",
        "me@a.example",
    ],
)
def test_links_images_and_markup_are_recognised(text):
    assert has_link(text)


@pytest.mark.parametrize(
    "text", ["pass@1 and Pass@k", "if a<b and c>d", "Qwen2.5/Llama", "3.5 km/h"]
)
def test_science_is_not_taken_for_a_link(text):
    assert not has_link(text)


@given(st.lists(st.sampled_from([*"aB1 .\n[]()<>*【】", "<think>", "</think>", "et al."])))
def test_any_reply_gives_trimmed_sentences_without_tags(pieces):
    for sentence in read("".join(pieces), 2)[0]:
        assert sentence == sentence.strip() != ""
        assert "<think>" not in sentence

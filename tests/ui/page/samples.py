"""Papers and answers for the page's tests."""

from rag.answer import Answer, Sentence, Table, cite
from rag.paper import Paper

SPEED = "Kestrel speeds up sparse attention by 3.4× on long documents."
KESTREL = Paper(
    id="kestrel",
    title="Kestrel: Fast Sparse Attention",
    abstract=f"We present Kestrel, a kernel for sparse attention. {SPEED} "
    r"Kestrel needs $O(n \sqrt{n})$ memory, and a run costs $5 or $10.",
    authors=("Ada Okafor", "Li Wen"),
    year=2024,
    venue="Workshop on Kernels",
    url="https://example.org/kestrel",
    source="kernels.bib",
)
HERON = Paper(
    id="heron",
    title="Heron: Watermarks for Generated Text",
    abstract="We present Heron, a watermark for text from language models. "
    "Heron is detected in 97% of paraphrased passages.",
    year=2021,
    venue="Journal of Provenance",
    source="marks.ris",
)
MARKUP = (
    "<script>alert(1)</script> <img src='http://127.0.0.1:9/a.png' onerror='alert(2)'> "
    "![b](http://127.0.0.1:9/b.png) [c](javascript:alert(3)) <form><input></form> "
    "${alert(4)} {{7*7}} %%%LATEX_BLOCK_0%%% **stars**"
)
MAGPIE = Paper(
    id='mag"pie<i>',
    title=f"Magpie {MARKUP}",
    abstract=f"We present Magpie, a tool that sorts shiny buttons.\n\n{MARKUP} "
    r"$\href{javascript:alert(5)}{x}$ and $a_1 </span><img src=x onerror=alert(6)>$.",
    authors=(MARKUP,),
    venue=MARKUP,
    url="javascript:alert(7)",
    source="<img src=x onerror=alert(8)>.txt",
)


def quoted(paper, n, words, *, verdict="quoted", section=None):
    start = paper.abstract.index(words)
    return Sentence(words, verdict, (cite(paper, n, start, start + len(words)),), section)


def answer(*sentences, papers=(KESTREL, HERON), **fields):
    return Answer(
        question="Which?", status="answered", sentences=sentences, papers=papers, **fields
    )


def comparison():
    rows = ((quoted(KESTREL, 1, SPEED),), (None,))
    return answer(rows[0][0], table=Table(("speed",), rows), layout="list")

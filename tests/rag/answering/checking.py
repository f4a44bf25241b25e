"""Made-up papers, and a stand-in for the entailment model."""

from rag.models.checker import Reading
from rag.paper import Paper

TARN = Paper(
    id="tarn",
    title="Tarn: Sparse Attention for Long Documents",
    abstract="Attention over long documents is slow. We propose Tarn, a sparse attention method "
    "that needs no training. Our method cuts memory use by up to 41% and latency by 18%. "
    "It reaches 71.2% on LongQA and 64.5% on BookSum-2. We evaluate it on five benchmarks with "
    "12,480 documents. Tarn outperforms sliding windows on retrieval. Pruning may harm recall.",
)
FELL = Paper(
    id="fell",
    title="FellNet: Distilling Speech Models",
    abstract="We introduce FellNet, a small speech model trained by distillation. "
    "FellNet runs 3.5x faster than its teacher on phones.",
)


def paper(abstract):
    return Paper(id="p", title="A study", abstract=abstract)


class Agrees:
    """Finds every claim entailed, so that only code can fail a sentence."""

    def __init__(self):
        self.asked = []

    def load(self, progress):
        pass

    def read(self, premise, claim):
        self.asked.append((premise, claim))
        return Reading(1, 0)

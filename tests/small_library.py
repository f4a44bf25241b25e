"""A handful of made-up papers that have the awkward features of real ones."""

from rag.paper import Paper

PAPERS = [
    Paper(
        id="tide",
        title="TIDE: Overlapping the Stages of Policy Training",
        abstract="Policy training leaves accelerators idle between its stages. We present TIDE, a "
        "scheduler that overlaps generation with scoring. It streams finished chunks to the reward "
        "model while decoding continues. On Alpaca-Eval prompts, TIDE speeds up training by 2.4× "
        "and raises GPU utilization by 31%.",
        authors=("Alpha Example", "Beta Sample"),
        year=2024,
        venue="TESTCONF 2024 Oral",
        area="infrastructure and hardware",
        doi="10.5555/tide.2024",
        arxiv_id="2401.01234",
        url="https://example.org/tide",
        source="/exports/systems.bib",
    ),
    Paper(
        id="riptide",
        title="Dropping Ambiguous Pairs in Preference Learning",
        abstract="Preference learning suffers from ambiguous pairs. We propose RIPTIDE, a loss "
        "that filters out the hardest pairs. RIPTIDE improves helpfulness by 12% over baselines "
        "such as SimPO and Identity Preference Optimization (IPO) on AlpacaEval.",
        authors=("Gamma Placeholder",),
        year=2025,
        venue="TESTCONF 2025 Poster",
        area="alignment and safety",
        keywords=("sycophancy",),
    ),
    Paper(
        id="ipo",
        title="Correcting Unsafe Reasoning Steps",
        abstract="Reasoning traces can be harmful even when answers are safe. We propose "
        "Intervened Preference Optimization (IPO), which replaces unsafe steps with safe ones. "
        "IPO lowers harmfulness by 30% on three jailbreak benchmarks.",
        year=2025,
    ),
    Paper(
        id="prism-vision",
        title="PRISM: Separating Reflections in Photographs",
        abstract="Glass adds reflections to photographs. We introduce PRISM, a network that splits "
        "a photograph into a reflected layer and a transmitted layer.",
        year=2022,
    ),
    Paper(
        id="prism-proteins",
        title="PRISM: Protein Folding from Sparse Contacts",
        abstract="Contact maps are costly to measure. We introduce PRISM, a model that folds a "
        "protein from only 40 measured contacts.",
    ),
    Paper(
        id="liver",
        title="Lipid Storage in the Fasting Liver",
        abstract="Lipid droplets grow in the liver during fasting. We found that their growth is "
        "inhibited by PPAR signalling in mice. Deaths in 2024 were unrelated to the treatment.",
        authors=("Delta Ppar",),
        year=2022,
    ),
    Paper(
        id="quant",
        title="StratoQuant: Rounding Weights on a Lattice",
        abstract="Rounding each weight alone wastes precision. We introduce StratoQuant, a "
        "quantizer that solves a closest vector problem for each layer. StratoQuant keeps 98.5% of "
        "the accuracy of the original model at three bits.",
        year=2023,
    ),
]

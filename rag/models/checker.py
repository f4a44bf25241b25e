"""The entailment model: does a premise support a claim, contradict it, or neither?"""

from dataclasses import dataclass

import numpy as np

from rag.models.encoder import load_encoder
from rag.progress import Progress, silent
from rag.settings import Settings

CHECKER = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"


@dataclass(frozen=True)
class Reading:
    """Two probabilities. What is left of 1 is for "the premise does not say"."""

    entailment: float
    contradiction: float


class Checker:
    """Cheap to build: the model loads on first use. Safe to use from many threads."""

    def __init__(self, settings: Settings) -> None:
        self._encoder = load_encoder("classifier", CHECKER, settings)

    def load(self, progress: Progress = silent) -> None:
        self._encoder.load(progress)

    def read(self, premise: str, claim: str) -> Reading:
        (logits,) = self._encoder([(premise, claim)])
        odds = np.exp(logits - logits.max())
        chances = dict(zip(self._encoder.labels, (odds / odds.sum()).tolist(), strict=True))
        return Reading(chances["entailment"], chances["contradiction"])

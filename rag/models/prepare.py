"""Converts an encoder to 8-bit ONNX, once, and checks it against the original.

Run as a child process, so that the process that answers questions never holds PyTorch.
"""

import functools
import json
import logging
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numpy as np

from rag.models.attention import fuse_attention
from rag.models.deberta import streamline
from rag.models.original import Kind, Original, load_original
from rag.models.quantise import blockwise_int8, levelled_int8, mixed_int8, plain_int8
from rag.models.runtime import cpu_threads, onnx_session, run_onnx
from rag.privacy import disable_telemetry

_PROBES = [
    ("Which data was used?", "The model was trained on 12,000 annotated chest radiographs."),
    (
        "The new optimiser is slower than Adam.",
        "We describe an optimiser that keeps a low-rank sketch of the curvature. On four language "
        "modelling tasks it reaches the same loss as Adam in 40% fewer steps, and it needs no "
        "warm-up. Its memory use is a third higher, which we reduce by sharing the sketch.",
    ),
    ("How do plants sense drought?", "Roots release a peptide that closes the stomata of leaves."),
]
# Three numbers a probe are too few to judge an entailment model by, unless every label occurs.
_CLAIM_PROBES = [
    (premise, claim)
    for premise in (_PROBES[1][1], "Adam needs fewer steps and more memory than the optimiser.")
    for claim in (
        "The optimiser needs fewer steps than Adam.",
        "The optimiser uses less memory than Adam.",
        "Adam needs more memory.",
        "The optimiser was tested on images.",
    )
]
# Correlation with the original's output. Sound 8-bit copies of the default models pass it.
_LEAST_AGREEMENT = 0.99


def prepare(kind: Kind, source: Path, target: Path) -> None:
    """Write model.onnx, tokenizer.json and facts.json: the fastest form that still agrees."""
    import torch

    original = load_original(kind, source)
    entails = "entailment" in original.facts["labels"]
    probes = original.tokenizer.encode_batch(_PROBES + _CLAIM_PROBES if entails else _PROBES)
    inputs = [(torch.tensor([probe.ids]), torch.tensor([probe.type_ids])) for probe in probes]
    with torch.no_grad():
        expected = _flat([original.module(*pair)[0].numpy() for pair in inputs])
    fuse_attention(original.module)
    is_deberta = streamline(original.module)
    with tempfile.TemporaryDirectory(dir=target) as scratch:
        exact, model = Path(scratch) / "exact.onnx", target / "model.onnx"
        _export(original, inputs[1], exact)
        forms: dict[str, Callable[[Path, Path], object]] = {
            "int8": plain_int8,
            "levelled int8": functools.partial(levelled_int8, probes=probes),
        }
        if is_deberta:
            # The plainer forms lose much on real sentences, and a few probes can miss that.
            forms = {"mixed int8": mixed_int8, "blockwise int8": blockwise_int8}
        forms["float32"] = Path.replace
        for form, write in forms.items():
            write(exact, model)
            session = onnx_session(model, threads=cpu_threads())
            found = _flat([run_onnx(session, probe) for probe in probes])
            agreement = float(np.corrcoef(expected, found)[0, 1])
            if agreement >= _LEAST_AGREEMENT:
                facts = original.facts | {"form": form, "agreement": round(agreement, 4)}
                original.tokenizer.save(str(target / "tokenizer.json"))
                (target / "facts.json").write_text(json.dumps(facts), encoding="utf-8")
                return
    raise ValueError("its ONNX copy does not agree with the original")


def _flat(outputs: list[Any]) -> Any:
    return np.concatenate([np.ravel(output) for output in outputs])


def _export(original: Original, example: Any, path: Path) -> None:
    import torch

    names = ["input_ids", "token_type_ids"]
    torch.onnx.export(
        original.module,
        example,
        str(path),
        input_names=names,
        output_names=["output"],
        dynamic_axes={name: {1: "tokens"} for name in names},
        opset_version=17,
        dynamo=False,
    )


if __name__ == "__main__":
    disable_telemetry()
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    prepare(cast(Kind, sys.argv[1]), Path(sys.argv[2]), Path(sys.argv[3]))

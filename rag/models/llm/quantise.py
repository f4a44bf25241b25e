"""Block-wise weight quantisation, in the layout of ONNX Runtime's MatMulNBits."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from rag.models.llm.checkpoint import Floats

BLOCK = 32
"""Weights that share a scale. Activations are rounded in the same blocks, which confines the
outliers that ruin a model quantised a row at a time."""

# Steps to spread a block's range over. Past 15 the extremes are clipped, and the rest gain.
_FOUR_BIT_STEPS = (15.0, 14.5, 15.5, 16.0, 16.6)


@dataclass(frozen=True)
class Quantised:
    """weight = (code - zero point) * scale. Four-bit values lie two to a byte, low half first."""

    codes: NDArray[np.uint8]
    scales: Floats
    zero_points: NDArray[np.uint8]


def quantise(weights: Floats, bits: int) -> Quantised:
    """Quantise rows whose length is a multiple of BLOCK, to 4 or 8 bits."""
    rows = len(weights)
    # One block a column: numpy reduces across rows far faster than along short ones.
    blocks = np.ascontiguousarray(weights.reshape(-1, BLOCK).T)
    top = 2**bits - 1
    low = np.minimum(blocks.min(axis=0), 0)
    high = np.maximum(blocks.max(axis=0), 0)
    spread = np.maximum(high - low, np.float32(1e-20))

    def grid(steps: float | Floats) -> tuple[Floats, Floats, Floats]:
        """Codes less their zero point, the zero point, and the scale of least squared error."""
        inverse = steps / spread
        zero = np.clip(np.rint(top / 2 - (high + low) / 2 * inverse), 0, top)
        levels = blocks * inverse
        np.rint(levels, out=levels)
        np.maximum(levels, -zero, out=levels)
        np.minimum(levels, top - zero, out=levels)
        scale = _dot(levels, blocks) / np.maximum(_dot(levels, levels), 1)
        return levels, zero, scale.astype(np.float32)

    if bits == 4:
        # The error of a fitted grid is the block's energy less this share of it.
        explained = [s * _dot(levels, blocks) for levels, _, s in map(grid, _FOUR_BIT_STEPS)]
        levels, zero, scales = grid(
            np.array(_FOUR_BIT_STEPS, np.float32)[np.argmax(explained, axis=0)]
        )
    else:
        levels, zero, scales = grid(top)
    codes = (levels + zero).astype(np.uint8).T.reshape(rows, -1)
    zero_points = zero.astype(np.uint8).reshape(rows, -1)
    if bits == 4:
        codes, zero_points = _pack(codes), _pack(zero_points)
    return Quantised(
        codes.reshape(rows, -1, BLOCK * bits // 8), scales.reshape(rows, -1), zero_points
    )


def _dot(left: Floats, right: Floats) -> Floats:
    products: Floats = np.einsum("ij,ij->j", left, right)
    return products


def _pack(values: NDArray[np.uint8]) -> NDArray[np.uint8]:
    if values.shape[1] % 2:
        values = np.pad(values, ((0, 0), (0, 1)))
    return (values[:, 0::2] | (values[:, 1::2] << 4)).astype(np.uint8)

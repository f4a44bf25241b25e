"""A transformers model folder, read without torch and a few rows at a time."""

import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_TYPES: dict[str, Any] = {"F32": np.float32, "F16": np.float16, "BF16": ml_dtypes.bfloat16}
_LONGEST_HEADER = 100_000_000  # The safetensors format's own limit.


@dataclass(frozen=True)
class _Tensor:
    file: Path
    offset: int
    dtype: str
    shape: tuple[int, ...]


class Checkpoint:
    """Reads rather than maps the files: mapped pages would count as this process's memory."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config = read_json(folder / "config.json")
        index = read_json(folder / "model.safetensors.index.json")
        names = set(index["weight_map"].values()) if index else {"model.safetensors"}
        self._files = [folder / name for name in sorted(names)]
        self._tensors = {k: v for file in self._files for k, v in _read_header(file).items()}

    def __contains__(self, name: str) -> bool:
        return name in self._tensors

    @property
    def parameters(self) -> int:
        return sum(math.prod(tensor.shape) for tensor in self._tensors.values())

    @property
    def is_plain(self) -> bool:
        """False for a checkpoint that is quantised already."""
        return all(tensor.dtype in _TYPES for tensor in self._tensors.values())

    @property
    def fingerprint(self) -> str:
        """Changes when the weights or their configuration do."""
        files = [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in self._files]
        return hashlib.sha256(json.dumps([self.config, files]).encode()).hexdigest()[:12]

    def shape(self, name: str) -> tuple[int, ...]:
        return self._tensors[name].shape

    def rows(self, name: str, start: int = 0, stop: int | None = None) -> Floats:
        tensor = self._tensors[name]
        dtype = np.dtype(_TYPES[tensor.dtype])
        width = math.prod(tensor.shape[1:])
        count = min(tensor.shape[0], stop or tensor.shape[0]) - start
        offset = tensor.offset + start * width * dtype.itemsize
        with tensor.file.open("rb") as file:
            file.seek(offset)
            values = np.frombuffer(file.read(count * width * dtype.itemsize), dtype)
        return values.astype(np.float32).reshape(count, *tensor.shape[1:])


def read_json(path: Path) -> dict[str, Any]:
    """The file's object, or an empty one if there is no such file."""
    return dict(json.loads(path.read_text(encoding="utf-8"))) if path.exists() else {}


def _read_header(path: Path) -> dict[str, _Tensor]:
    with path.open("rb") as file:
        length = int.from_bytes(file.read(8), "little")
        if not 0 < length <= _LONGEST_HEADER:
            raise ValueError(f"{path.name} is not a safetensors file")
        header = json.loads(file.read(length))
    header.pop("__metadata__", None)
    start = 8 + length
    if any(start + entry["data_offsets"][1] > path.stat().st_size for entry in header.values()):
        raise ValueError(f"{path.name} is cut short")
    return {
        name: _Tensor(path, start + entry["data_offsets"][0], entry["dtype"], tuple(entry["shape"]))
        for name, entry in header.items()
    }

"""One small transformer, loaded on first use: 8-bit ONNX on a CPU, the original on a GPU."""

import functools
import json
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rag.errors import CitewellError
from rag.models.hub import model_folder, weights_digest
from rag.models.original import Kind, load_original
from rag.models.runtime import cpu_threads, onnx_session, pick_device, run_onnx
from rag.progress import Progress, silent
from rag.settings import Settings

Array = NDArray[np.float32]
Text = str | tuple[str, str]

_PREPARED_VERSION = 2
_GPU_BATCH = 64


@dataclass(frozen=True)
class _Loaded:
    tokenizer: Any
    facts: dict[str, Any]
    run: Callable[[Sequence[Any]], list[Array]]


class Encoder:
    """Safe to use from many threads."""

    def __init__(self, kind: Kind, name: str, device: str, cache: Path) -> None:
        self.name = name
        self._kind, self._device, self._cache = kind, device, cache
        self._lock = threading.Lock()
        self._loaded: _Loaded | None = None

    def load(self, progress: Progress = silent) -> _Loaded:
        """Download, convert and open the model, as far as that is still to do."""
        with self._lock:
            if self._loaded is None:
                source = model_folder(self.name, progress)
                device = pick_device(self._device)
                if device == "cpu":
                    self._loaded = _on_cpu(self._kind, self._prepared(source, progress))
                else:
                    self._loaded = _on_gpu(self._kind, source, device)
                # "[SEP]" or "</s>" in a question or an abstract is text.
                self._loaded.tokenizer.encode_special_tokens = True
            return self._loaded

    @property
    def window(self) -> int:
        return int(self.load().facts["window"])

    @property
    def labels(self) -> list[str]:
        return list(self.load().facts["labels"])

    def count_tokens(self, texts: Sequence[str]) -> list[int]:
        tokenizer = self.load().tokenizer
        return [len(tokenizer.encode(text, add_special_tokens=False)) for text in texts]

    def encode(self, text: Text, window: int | None = None) -> Any:
        """Tokens for a text or a pair, with offsets. Past the window, the longer text is cut."""
        tokenizer = self.load().tokenizer
        texts = [text] if isinstance(text, str) else text
        parts = [tokenizer.encode(part, add_special_tokens=False) for part in texts]
        room = (window or self.window) - tokenizer.num_special_tokens_to_add(len(parts) == 2)
        *shorter, longer = sorted(parts, key=len)
        for part in shorter:
            part.truncate(room // 2)
            room -= len(part)
        longer.truncate(room)
        return tokenizer.post_process(*parts)

    def run(self, encodings: Sequence[Any]) -> list[Array]:
        return self.load().run(encodings) if encodings else []

    def __call__(self, texts: Sequence[Text], window: int | None = None) -> list[Array]:
        return self.run([self.encode(text, window) for text in texts])

    def _prepared(self, source: Path, progress: Progress) -> Path:
        from filelock import FileLock

        slug = re.sub(r"[^\w.-]", "_", Path(self.name).name)
        version = f"{slug}-{self._kind}-{weights_digest(source)}-{_PREPARED_VERSION}"
        target = self._cache.expanduser() / "encoders" / version
        if (target / "facts.json").exists():
            return target
        stage = f"Preparing {self.name} (once)"
        progress(stage, 0, 1)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{target}.lock"):
                if not (target / "facts.json").exists():
                    self._convert(source, target)
        except OSError as error:
            raise CitewellError(
                f"Cannot write to {target.parent}: {error.strerror}. "
                "Free some space, or point CITEWELL_CACHE at another folder."
            ) from error
        progress(stage, 1, 1)
        return target

    def _convert(self, source: Path, target: Path) -> None:
        partial = target.with_name(f"{target.name}.partial")
        for leftover in (partial, target):
            shutil.rmtree(leftover, ignore_errors=True)
        partial.mkdir()
        # -P keeps a `rag` folder in the user's working directory off the import path.
        command = [sys.executable, "-P", "-m", "rag.models.prepare", self._kind, source, partial]
        done = subprocess.run(
            [str(word) for word in command], stdin=subprocess.DEVNULL, capture_output=True
        )
        if done.returncode:
            shutil.rmtree(partial, ignore_errors=True)
            lines = done.stderr.decode(errors="replace").strip().splitlines() or ["it was stopped"]
            raise CitewellError(
                f"Cannot prepare the model {self.name} ({lines[-1][:200]}). "
                "Check free memory and disk space, or choose another model."
            )
        partial.replace(target)


def load_encoder(kind: Kind, name: str, settings: Settings) -> Encoder:
    """The process's one copy of a model. Cheap: nothing is read until it is used."""
    return _shared_encoder(kind, name, settings.device, settings.cache)


_shared_encoder = functools.cache(Encoder)


def _on_cpu(kind: Kind, folder: Path) -> _Loaded:
    from tokenizers import Tokenizer

    threads = cpu_threads()
    # These kinds get long texts only in batches, which keep every core busy as it is.
    batched = kind in ("embedding", "tokens")
    session = onnx_session(folder / "model.onnx", threads=1 if batched else threads)

    def run(encodings: Sequence[Any]) -> list[Array]:
        if len(encodings) == 1:
            return [run_onnx(session, encodings[0])]
        # One unpadded text a thread wastes nothing, and a text's result never depends on its batch.
        with ThreadPoolExecutor(threads) as pool:
            # The longest go first, so that no core is left idle at the end.
            order = sorted(range(len(encodings)), key=lambda at: -len(encodings[at]))
            jobs = {at: pool.submit(run_onnx, session, encodings[at]) for at in order}
        return [jobs[at].result() for at in range(len(encodings))]

    facts = json.loads((folder / "facts.json").read_text(encoding="utf-8"))
    return _Loaded(Tokenizer.from_file(str(folder / "tokenizer.json")), facts, run)


def _on_gpu(kind: Kind, source: Path, device: str) -> _Loaded:
    import torch

    original = load_original(kind, source)
    module = original.module.to(device)

    def padded(rows: list[list[int]]) -> Any:
        width = max(map(len, rows))
        return torch.tensor([row + [0] * (width - len(row)) for row in rows], device=device)

    def run(encodings: Sequence[Any]) -> list[Array]:
        outputs: list[Array] = []
        for first in range(0, len(encodings), _GPU_BATCH):
            batch = encodings[first : first + _GPU_BATCH]
            with torch.inference_mode():
                rows = module(
                    padded([encoding.ids for encoding in batch]),
                    padded([encoding.type_ids for encoding in batch]),
                    padded([[1] * len(encoding) for encoding in batch]),
                )
            for encoding, row in zip(batch, rows.float().cpu().numpy(), strict=True):
                outputs.append(row[: len(encoding)] if kind in ("span", "tokens") else row)
        return outputs

    return _Loaded(original.tokenizer, original.facts, run)

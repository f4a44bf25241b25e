"""Where models run: the device, the CPU threads, and ONNX Runtime sessions."""

import functools
import os
import platform
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from rag.errors import UsageError
from rag.privacy import disable_telemetry

_NICE = 10


@functools.cache
def pick_device(wanted: str) -> str:
    """`cpu`, `cuda` or `mps`. Torch takes seconds to import, so ask it only if a GPU may exist."""
    apple = sys.platform == "darwin" and platform.machine() == "arm64"
    if wanted == "cpu" or (wanted == "auto" and not apple and not shutil.which("nvidia-smi")):
        return "cpu"
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if wanted == "auto":
        return next((device for device, there in present.items() if there), "cpu")
    if not present[wanted]:
        raise UsageError(f"PyTorch finds no {wanted} device here. Use --device cpu.")
    return wanted


@functools.cache
def cpu_threads() -> int:
    """The cores that this process may use, at most eight: small models gain nothing past that."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return max(1, min(usable or 1, 8))


def give_way() -> None:
    """From now on this thread, and those it starts, get the cores after the others. Linux only."""
    if sys.platform == "linux":
        with suppress(OSError):
            thread = threading.get_native_id()
            os.setpriority(
                os.PRIO_PROCESS, thread, max(os.getpriority(os.PRIO_PROCESS, thread), _NICE)
            )


def onnx_session(path: Path, *, threads: int) -> Any:
    disable_telemetry()
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Several models take turns on few cores, and a spinning pool would starve the next one.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def onnx_feed(session: Any, encoding: Any) -> dict[str, Any]:
    import numpy as np

    rows = {"input_ids": encoding.ids, "token_type_ids": encoding.type_ids}
    return {arg.name: np.array([rows[arg.name]], dtype=np.int64) for arg in session.get_inputs()}


def run_onnx(session: Any, encoding: Any) -> Any:
    """An encoder's output for one tokenised text."""
    return session.run(None, onnx_feed(session, encoding))[0][0]

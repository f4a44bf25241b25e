"""Chooses a local model's runtime, converts it once if need be, and checks that it makes sense."""

import re
import shutil
from pathlib import Path

from filelock import FileLock, Timeout

from rag.models.llm.base import LlmError
from rag.models.llm.checkpoint import Checkpoint
from rag.models.llm.decoders import Decoder, OnnxDecoder, TorchDecoder
from rag.models.llm.llama import Llama, as_llama
from rag.models.llm.tokenizer import ChatTokenizer
from rag.progress import Progress

GRAPH_VERSION = 2
"""Raise this when the graph or the quantiser changes, and models are converted again."""

_GRAPH = "model.onnx"
_TINY_PARAMETERS = 1e9  # Smaller models lose too much at four bits, and are fast enough at eight.
_COPY_TEXT = " Seven otters carried a violet lantern across the frozen harbour at noon."
_CHECK_CONTEXT = 256


def prepared_folder(name: str, checkpoint: Checkpoint, cache: Path) -> Path:
    label = re.sub(r"[^\w.-]", "-", Path(name).name)[:60]
    return cache / "llm" / f"{label}-{checkpoint.fingerprint}-v{GRAPH_VERSION}"


def load_decoder(
    name: str,
    checkpoint: Checkpoint,
    tokenizer: ChatTokenizer,
    *,
    cache: Path,
    device: str,
    context: int,
    progress: Progress,
) -> Decoder:
    llama = as_llama(checkpoint)
    if llama is None or device != "cpu":
        progress(f"Loading {name}", 0, None)
        decoder = TorchDecoder(checkpoint.folder, device)
        if not makes_sense(decoder, tokenizer):
            raise _nonsense(name)
        return decoder
    folder = prepared_folder(name, checkpoint, cache)
    if not _is_whole(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(f"{folder}.lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            progress(f"Waiting for another process to prepare {name}", 0, None)
            lock.acquire()
        try:
            if not _is_whole(folder):
                _convert(name, checkpoint, llama, tokenizer, folder, progress)
        finally:
            lock.release()
    progress(f"Loading {name}", 0, None)
    return OnnxDecoder(folder / _GRAPH, checkpoint, llama, context)


def makes_sense(decoder: Decoder, tokenizer: ChatTokenizer) -> bool:
    """Any sound language model can go on with a sentence that it has just read twice."""
    sentence = tokenizer.encode(_COPY_TEXT)
    decoder.rewind(0)
    logits = decoder.read(tokenizer.encode_chat([("user", "Repeat.")]) + sentence * 2)
    right = 0
    for token in sentence:
        right += int(logits.argmax()) == token
        logits = decoder.read([token])
    return right >= 0.7 * len(sentence)


def _is_whole(folder: Path) -> bool:
    """False too for a copy that a cache cleaner or a full disk has damaged since."""
    try:
        return (folder / "sizes").read_text(encoding="ascii") == _sizes(folder)
    except (OSError, ValueError):
        return False


def _sizes(folder: Path) -> str:
    graph = folder / _GRAPH
    return f"{graph.stat().st_size} {graph.with_suffix('.data').stat().st_size}"


def _convert(
    name: str,
    checkpoint: Checkpoint,
    llama: Llama,
    tokenizer: ChatTokenizer,
    folder: Path,
    progress: Progress,
) -> None:
    from rag.models.llm.graph import write_graph

    def advance(layers: int) -> None:
        progress(f"Preparing {name} (once)", layers, llama.layers)

    draft = Path(f"{folder}.partial")
    draft.mkdir(exist_ok=True)
    try:
        for bits in (8,) if checkpoint.parameters < _TINY_PARAMETERS else (4, 8):
            write_graph(checkpoint, llama, draft / _GRAPH, bits=bits, advance=advance)
            if makes_sense(
                OnnxDecoder(draft / _GRAPH, checkpoint, llama, _CHECK_CONTEXT), tokenizer
            ):
                (draft / "sizes").write_text(_sizes(draft), encoding="ascii")
                shutil.rmtree(folder, ignore_errors=True)
                draft.rename(folder)
                return
        raise _nonsense(name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _nonsense(name: str) -> LlmError:
    return LlmError(f"{name} writes nonsense on this machine. Choose another model with --llm.")

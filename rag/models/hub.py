"""Finds a model's files: a folder, the local cache, and only then the Hugging Face Hub."""

import hashlib
import json
import re
from pathlib import Path
from typing import Any

from rag.errors import CitewellError
from rag.privacy import disable_telemetry
from rag.progress import Progress, silent

_MODEL_NAME = re.compile(r"(?:[\w.-]{1,96}/)?[\w.-]{1,96}")
_WANTED = (".json", ".txt", ".model", ".jinja", ".safetensors")
_OTHER_RUNTIMES = ("onnx/", "openvino/", "runs/")


def model_folder(name: str, progress: Progress = silent) -> Path:
    """The folder that holds the model, downloaded if need be. Progress is in bytes."""
    return cached_folder(name) or _download(name, progress)


def cached_folder(name: str) -> Path | None:
    """The model's folder if it is whole on this machine. Never touches the network."""
    if Path(name).expanduser().is_dir():
        return Path(name).expanduser()
    disable_telemetry()
    # The Hub client's own look-up takes a quarter of a second to import. The layout is documented.
    from huggingface_hub.constants import HF_HUB_CACHE

    if not _MODEL_NAME.fullmatch(name):
        return None
    repository = Path(HF_HUB_CACHE) / "--".join(["models", *name.split("/")])
    try:
        commit = (repository / "refs" / "main").read_text(encoding="utf-8").strip()
    except OSError:
        return None
    folder = repository / "snapshots" / commit
    return folder if (folder / "config.json").is_file() and _has_weights(folder) else None


def _has_weights(folder: Path) -> bool:
    index = folder / "model.safetensors.index.json"
    if index.exists():
        shards = json.loads(index.read_text(encoding="utf-8"))["weight_map"].values()
        return all((folder / shard).exists() for shard in set(shards))
    return (folder / "model.safetensors").exists()


def _download(name: str, progress: Progress) -> Path:
    from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_download, hf_hub_url
    from tqdm import tqdm

    done = 0

    class Reporter(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(disable=True)
            self.update(options.get("initial", 0))

        def update(self, n: float | None = 1) -> None:
            nonlocal done
            done += int(n or 0)
            progress(stage, min(done, total) if total else done, total or None)

    def size_of(file: str) -> int:
        # Mirrors leave sizes out of the listing.
        return get_hf_file_metadata(hf_hub_url(name, file)).size or 0

    try:
        listing = HfApi().model_info(name, files_metadata=True, timeout=20).siblings or []
        sizes = {
            file.rfilename: file.size or size_of(file.rfilename)
            for file in listing
            if file.rfilename.endswith(_WANTED) and not file.rfilename.startswith(_OTHER_RUNTIMES)
        }
        if not any(file.endswith(".safetensors") for file in sizes):
            raise CitewellError(f"{name} has no safetensors weights. Choose another model.")
        total = sum(sizes.values())
        stage = f"Downloading {name}" + (f" ({total / 1e6:,.0f} MB)" if total else "")
        # Weights come last: once they are there, the folder counts as whole.
        for file in sorted(sizes, key=lambda file: (file.endswith(".safetensors"), file)):
            hf_hub_download(name, file, tqdm_class=Reporter)
    except CitewellError:
        raise
    except Exception as error:  # The Hub client raises its own, httpx's and the system's errors.
        raise CitewellError(
            f"Cannot download the model {name} ({type(error).__name__}). Check its name, your "
            "connection and free disk space, or name a folder that holds it."
        ) from error
    folder = cached_folder(name)
    if folder is None:
        raise CitewellError(f"{name} is not a transformers model. Choose another model.")
    progress(stage, total, total)
    return folder


def weights_digest(folder: Path) -> str:
    """Tells one set of weights from another by samples of them, which is fast at any size."""
    digest = hashlib.sha256()
    for path in sorted([*folder.glob("*.safetensors"), *folder.glob("pytorch_model*.bin")]):
        size = path.stat().st_size
        with path.open("rb") as file:
            for sample in range(32):
                file.seek(size * sample // 32)
                digest.update(file.read(4096))
    return digest.hexdigest()[:16]

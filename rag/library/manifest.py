"""A record of Chroma's files after a whole write. Damaged ones can crash whoever opens them."""

import json
import zlib
from pathlib import Path
from typing import Any

_NAME = "manifest.json"
_PIECE = 1 << 20


def seal(folder: Path, stamp: str) -> None:
    """Record the files as they are. Checksums that this stamp already has are not taken again."""
    known = _read(folder, stamp) or {}
    files = {}
    for name, path in _files(folder).items():
        look = _look(path)
        same = name in known and known[name][:2] == look
        files[name] = known[name] if same else [*look, _checksum(path)]
    draft = folder / f"{_NAME}.new"
    draft.write_text(json.dumps({"stamp": stamp, "files": files}), encoding="utf-8")
    draft.replace(folder / _NAME)


def unseal(folder: Path) -> None:
    if folder.is_dir():
        (folder / _NAME).unlink(missing_ok=True)


def is_sealed(folder: Path, stamp: str | None) -> bool:
    return _read(folder, stamp) is not None


def matches(folder: Path, stamp: str | None, *, thorough: bool) -> bool:
    """Unless `thorough`, a file with the recorded size and time is taken on trust."""
    known = _read(folder, stamp)
    try:
        files = _files(folder)
        return (
            known is not None
            and known.keys() == files.keys()
            and all(
                (not thorough and known[name][:2] == _look(path))
                or (known[name][0], known[name][2]) == (path.stat().st_size, _checksum(path))
                for name, path in files.items()
            )
        )
    except (OSError, LookupError, TypeError):
        return False


def _read(folder: Path, stamp: str | None) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / _NAME).read_bytes())
        return dict(manifest["files"]) if manifest["stamp"] == stamp else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _files(folder: Path) -> dict[str, Path]:
    # File managers leave hidden files of their own.
    return {
        path.relative_to(folder).as_posix(): path
        for path in folder.rglob("*")
        if path.is_file() and not path.name.startswith((_NAME, "."))
    }


def _look(path: Path) -> list[int]:
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while piece := file.read(_PIECE):
            checksum = zlib.crc32(piece, checksum)
    return checksum

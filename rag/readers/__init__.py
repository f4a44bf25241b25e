"""Files as researchers bring them, read into papers."""

from rag.readers.files import read_paths

__all__ = ["read_paths"]

"""The library: papers and vectors in SQLite, with keyword and Chroma indexes over them."""

from rag.library.ingest import AddReport
from rag.library.library import Library

__all__ = ["AddReport", "Library"]

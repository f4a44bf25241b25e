"""Papers fetched from OpenReview and arXiv."""

from rag.remote.arxiv import Arxiv
from rag.remote.fetch import Service, fetch
from rag.remote.openreview import OpenReview

__all__ = ["Arxiv", "OpenReview", "Service", "fetch"]

import pytest

from rag.paper import Paper
from rag.readers import read_paths


@pytest.fixture
def read(tmp_path):
    """Saves text or bytes, and returns the papers and what was skipped."""

    def read_(content, name="export.txt", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        results = list(read_paths([path], **options))
        papers = [result for result in results if isinstance(result, Paper)]
        return papers, [result for result in results if not isinstance(result, Paper)]

    return read_

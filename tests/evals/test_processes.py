import sys

import pytest

from evals.processes import measure
from rag.errors import CitewellError


def test_memory_of_a_child_process_is_counted():
    child = "import time; block = b'x' * 200_000_000; time.sleep(2)"
    parent = f"import os, subprocess, sys; subprocess.run([sys.executable, '-c', {child!r}]); "
    found = measure([sys.executable, "-c", parent + "print(os.environ['A'])"], variables={"A": "b"})
    assert found.peak_gb > 0.2
    assert found.output.strip() == "b"


def test_a_failed_process_gives_no_measure():
    with pytest.raises(CitewellError, match="status 1: no luck"):
        measure([sys.executable, "-c", "raise SystemExit('no luck')"])

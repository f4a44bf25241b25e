import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from rag.models.runtime import give_way


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux gives threads a priority each")
def test_giving_way_lowers_one_thread_and_its_children():
    def in_thread(work):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(work).result()

    def background():
        give_way()
        return in_thread(lambda: os.nice(0))

    before = os.nice(0)
    assert in_thread(background) == max(before, 10)
    assert os.nice(0) == before

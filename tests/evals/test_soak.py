import pytest

from evals import soak
from rag.library import chroma_folder


@pytest.mark.parametrize(("moment", "before"), [("reading", 0), ("embedding", 20), ("flush", 20)])
def test_a_killed_add_loses_nothing(tmp_path, moment, before):
    assert soak.soak_round(tmp_path, moment, 200, before=before, seed=1).faults == []


def test_the_soak_notices_vectors_that_never_reached_chroma(tmp_path, monkeypatch):
    add = chroma_folder._Handle.add
    monkeypatch.setattr(chroma_folder._Handle, "add", lambda to, i, v: add(to, i[1:], v[1:]))
    faults = soak.soak_round(tmp_path, "starting", 20, before=10, seed=1).faults
    assert any("Chroma holds" in fault for fault in faults)

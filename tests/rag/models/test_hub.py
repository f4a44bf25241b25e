import huggingface_hub
import pytest

from rag.errors import CitewellError
from rag.models.embedder import load_embedder
from rag.models.hub import model_folder
from rag.settings import load_settings


def unplug(monkeypatch):
    def refuse(*args, **kwargs):
        raise ConnectionError

    monkeypatch.setattr(huggingface_hub.HfApi, "model_info", refuse)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)


def test_a_cached_model_needs_no_network(monkeypatch):
    name = load_embedder(load_settings()).name
    folder = model_folder(name)
    unplug(monkeypatch)
    assert model_folder(name) == folder


@pytest.mark.parametrize("name", ["nobody/no-such-model", "./no/such/folder"])
def test_a_model_that_cannot_be_had_says_what_to_do(monkeypatch, name):
    unplug(monkeypatch)
    with pytest.raises(CitewellError, match=r"Cannot download the model .* Check its name"):
        model_folder(name)


def test_the_cached_folder_is_the_one_that_the_hub_client_finds():
    from huggingface_hub import try_to_load_from_cache

    name = "sentence-transformers/all-MiniLM-L6-v2"
    assert str(model_folder(name) / "config.json") == try_to_load_from_cache(name, "config.json")

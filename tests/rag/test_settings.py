from pathlib import Path

import pytest

from rag.errors import UsageError
from rag.settings import Settings, load_settings


@pytest.fixture
def config(tmp_path, monkeypatch):
    path = tmp_path / "config.toml"
    path.touch()
    monkeypatch.setenv("CITEWELL_CONFIG", str(path))
    return path


def refusal(**overrides):
    with pytest.raises(UsageError) as raised:
        load_settings(**overrides)
    assert "\n" not in str(raised.value)
    return str(raised.value)


def test_a_flag_wins_over_a_variable_and_a_variable_over_the_file(config, monkeypatch):
    config.write_text('port = 1\nllm = "none"\npreset = "fast"')
    monkeypatch.setenv("CITEWELL_PORT", "2")
    monkeypatch.setenv("CITEWELL_LLM", "ollama:a")
    monkeypatch.setenv("CITEWELL_PRESET", "")
    settings = load_settings(port=0, llm=None)
    assert (settings.port, settings.llm, settings.preset) == (0, "ollama:a", "fast")


def test_an_unknown_name_suggests_the_right_one(config, monkeypatch):
    assert "Did you mean library?" in refusal(libary="x")
    assert "Use one of: library, llm" in refusal(zzz="x")
    monkeypatch.setenv("CITEWELL_PASWORD", "x")
    assert "Did you mean CITEWELL_PASSWORD?" in refusal()
    config.write_text("read-only = true")
    assert "Did you mean read_only?" in refusal() and str(config) in refusal()


@pytest.mark.parametrize(
    "line", ["port = 70000", 'preset = "best"', 'password = ""', "password = 1234", "llm = [1]"]
)
def test_a_wrong_value_names_its_setting(config, line):
    config.write_text(line)
    assert f"Wrong value for {line.split()[0]}" in refusal() and "1234" not in refusal()


def test_a_file_saved_on_windows_is_read(config):
    config.write_bytes('\ufefflibrary = "~/papers"\r\nread_only = true\r\n'.encode())
    settings = load_settings()
    assert settings.read_only and settings.library_folder == Path.home() / "papers"


def test_a_broken_or_missing_file_is_named(config):
    config.write_text("llm = none")
    assert str(config) in refusal() and "line 1" in refusal()
    config.unlink()
    assert str(config) in refusal()


def test_secrets_are_never_printed():
    settings = load_settings(password="hush", llm_api_key="hush", chroma_token="hush")
    assert "hush" not in repr(settings) + settings.model_dump_json()


def test_every_setting_is_described():
    assert all(field.description for field in Settings.model_fields.values())

"""The one settings model. Flags, variables, the TOML file and the docs all derive from it."""

import difflib
import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError

from rag.errors import UsageError

PREFIX = "CITEWELL_"
CONFIG_VARIABLE = "CITEWELL_CONFIG"


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    library: Path | None = Field(
        default=None, description="The library's folder. Default: the platform's user data folder."
    )
    llm: str = Field(
        default="local",
        description="Who writes the answer: local, local:NAME_OR_FOLDER, none (quotes only), "
        "ollama:MODEL, openai:MODEL or anthropic:MODEL.",
    )
    llm_url: str | None = Field(default=None, description="The LLM provider's base URL.")
    llm_api_key: SecretStr | None = Field(
        default=None, description="The key for the LLM provider; the only key ever sent to llm_url."
    )
    llm_timeout: float = Field(
        default=60, gt=0, description="Seconds to wait for an LLM server's reply."
    )
    llm_context: int | None = Field(
        default=None,
        ge=512,
        description="The LLM's context window in tokens, if not the usual one.",
    )
    other_llms: str = Field(
        default="", description="More LLMs that the page may switch to, separated by commas."
    )
    preset: Literal["default", "fast", "multilingual"] = Field(
        default="default", description="The set of retrieval models: default, fast or multilingual."
    )
    embedder: str | None = Field(
        default=None,
        description="A sentence-transformers model or folder, in place of the preset's.",
    )
    device: Literal["auto", "cpu", "cuda", "mps"] = Field(
        default="auto", description="Where models run: auto, cpu, cuda or mps."
    )
    cache: Path = Field(
        default_factory=lambda: platformdirs.user_cache_path("citewell"),
        description="Where prepared models are kept. Default: the platform's user cache folder.",
    )
    chroma_url: str | None = Field(
        default=None, description="A Chroma server to hold the vector index."
    )
    chroma_token: SecretStr | None = Field(default=None, description="The Chroma server's token.")
    chroma_timeout: float = Field(
        default=30, gt=0, description="Seconds to wait for the Chroma server."
    )
    openreview_url: str = Field(
        default="https://api2.openreview.net", description="The address of OpenReview's API."
    )
    arxiv_url: str = Field(
        default="https://export.arxiv.org/api/query", description="The address of arXiv's API."
    )
    host: str = Field(default="127.0.0.1", description="The address that the server listens on.")
    port: int = Field(
        default=7860, ge=0, le=65535, description="The server's port; 0 picks a free one."
    )
    password: SecretStr | None = Field(
        default=None,
        min_length=1,
        description="The password that the server asks of every request.",
    )
    read_only: bool = Field(default=False, description="Turn off upload and removal in the page.")

    @property
    def library_folder(self) -> Path:
        if self.library is None:
            return platformdirs.user_data_path("citewell") / "library"
        return self.library.expanduser()


def load_settings(**overrides: Any) -> Settings:
    """Overrides that are not None win over variables, and variables over the TOML file."""
    given = {key: value for key, value in overrides.items() if value is not None}
    _refuse_unknown(given, Settings.model_fields, "setting")
    try:
        return Settings.model_validate(_from_file() | _from_variables() | given)
    except ValidationError as error:
        first = error.errors()[0]
        raise UsageError(f"Wrong value for {first['loc'][0]}: {first['msg']}.") from None


def config_path() -> Path:
    named = os.environ.get(CONFIG_VARIABLE)
    default = platformdirs.user_config_path("citewell") / "config.toml"
    return Path(named).expanduser() if named else default


def _from_file() -> dict[str, Any]:
    path = config_path()
    if not path.exists() and not os.environ.get(CONFIG_VARIABLE):
        return {}
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read the settings in {path}: {error}. Mend the file.") from None
    _refuse_unknown(values, Settings.model_fields, f"key in {path}:")
    return values


def _from_variables() -> dict[str, str]:
    fields = {PREFIX + name.upper(): name for name in Settings.model_fields}
    found = {k: v for k, v in os.environ.items() if k.startswith(PREFIX) and k != CONFIG_VARIABLE}
    _refuse_unknown(found, [*fields, CONFIG_VARIABLE], "variable")
    return {fields[variable]: value for variable, value in found.items() if value}


def _refuse_unknown(keys: Iterable[str], known: Iterable[str], what: str) -> None:
    names = list(known)
    for key in keys:
        if key not in names:
            near = difflib.get_close_matches(key, names, n=1)
            fix = f"Did you mean {near[0]}?" if near else f"Use one of: {', '.join(names)}."
            raise UsageError(f"Unknown {what} {key}. {fix}")

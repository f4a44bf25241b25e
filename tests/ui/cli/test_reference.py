from importlib.metadata import version
from pathlib import Path

from click.testing import CliRunner

from ui.cli.main import cli
from ui.cli.reference import COMMAND, reference_page

PAGE = Path(__file__).parents[3] / "docs" / "reference.md"


def test_the_committed_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference_page(), f"Run: {COMMAND}"


def test_the_reference_does_not_depend_on_the_terminal_or_the_user(monkeypatch):
    page = reference_page()
    monkeypatch.setenv("COLUMNS", "50")
    assert reference_page() == page and str(Path.home()) not in page


def test_no_secret_has_a_flag():
    assert not any(flag in reference_page() for flag in ("--password", "-api-key", "-token"))


def test_version():
    assert CliRunner().invoke(cli, ["--version"]).stdout == f"citewell {version('citewell')}\n"

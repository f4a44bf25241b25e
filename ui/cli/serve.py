"""`citewell serve`: the chat page and the HTTP API."""

import os
import sys
import webbrowser

import click

from rag.settings import Settings
from ui.cli.options import LIBRARY, LLM, with_settings
from ui.cli.output import show


@click.command("serve")
@with_settings(*LIBRARY, *LLM, "other_llms", "host", "port", "read_only")
@click.option(
    "--allow-no-password",
    is_flag=True,
    help="Serve an address that other machines can reach, although CITEWELL_PASSWORD is not set.",
)
def serve_command(settings: Settings, allow_no_password: bool) -> None:
    """Serve the chat page and the HTTP API."""
    from ui.background import exit_now
    from ui.server import serve

    serve(settings, on_ready=_announce, allow_no_password=allow_no_password)
    exit_now()


def _announce(url: str) -> None:
    show(f"citewell is at {url} (Ctrl+C stops it)")
    if sys.stdout.isatty() and _has_display():
        webbrowser.open(url)


def _has_display() -> bool:
    # With no display, `webbrowser` would start a text browser in this terminal.
    desktop = sys.platform in ("darwin", "win32")
    return desktop or any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY"))

"""`citewell mcp`: tools for assistants, over standard input and output."""

import signal
from contextlib import closing

import click

from rag.settings import Settings
from ui.cli.options import LIBRARY, LLM, with_settings
from ui.cli.output import warn


@click.command("mcp")
@with_settings(*LIBRARY, *LLM)
def mcp_command(settings: Settings) -> None:
    """Offer search, ask, check and get_paper to an assistant, by MCP over stdio."""
    from rag.engine import Engine
    from ui.background import exit_now
    from ui.mcp_server import mcp_server

    # The SDK's read of standard input cannot be interrupted, so Ctrl+C would hang.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with closing(Engine(settings)) as engine:
        engine.llm()  # A wrong --llm is refused before anything starts.
        if engine.using_starter:
            warn("Using the starter corpus. Add your own papers with `citewell add FILE`.")
        mcp_server(engine).run("stdio")
    exit_now()

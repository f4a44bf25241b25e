"""The `citewell` command. A subcommand's module is imported only when it is used."""

import importlib
import os
import sys
from typing import Any

import click

from rag.errors import CitewellError, UsageError
from rag.privacy import disable_telemetry

# Name: the module in ui.cli that has a `NAME_command`, and its line in --help.
COMMANDS = {
    "serve": ("serve", "Open the chat page (the default)."),
    "add": ("library", "Read files and folders into the library."),
    "fetch": ("fetch", "Download papers from OpenReview or arXiv."),
    "list": ("library", "Show every paper."),
    "remove": ("library", "Remove papers."),
    "export": ("export", "Write papers as BibTeX, RIS, CSV or JSON Lines."),
    "info": ("library", "Describe the library."),
    "reindex": ("library", "Rebuild the indexes from the store."),
    "search": ("questions", "Rank papers for a query."),
    "ask": ("questions", "Answer a question, with citations."),
    "check": ("check", "Find the papers that support or contradict your own text."),
    "eval": ("evaluate", "Score a file of questions."),
    "mcp": ("mcp", "Offer the library to assistants, by MCP over stdio."),
    "doctor": ("doctor", "Report on the library, models, device and LLM."),
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"ui.cli.{COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, f"{cmd_name}_command")
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except CitewellError as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except click.UsageError as error:
            command = (error.ctx or ctx).command_path
            click.echo(f"Error: {error.format_message()} See `{command} --help`.", err=True)
            ctx.exit(2)


@click.group("citewell", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="citewell", message="citewell %(version)s")
def cli() -> None:
    """Ask research-paper abstracts, and get answers that cite their exact words."""


def main() -> None:
    disable_telemetry()
    # Tracing that a shell turned on for other work would send every question away.
    os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false")
    os.environ.pop("LANGSMITH_GATEWAY", None)
    for stream in (sys.stdout, sys.stderr):
        # A redirected stream on Windows is not UTF-8 by default.
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    cli(sys.argv[1:] or ["serve"], prog_name="citewell")

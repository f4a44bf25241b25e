"""A report as one HTML file that loads nothing from anywhere."""

import base64
import io
import warnings
from pathlib import Path
from typing import Any

from evals.metrics import SHARES, TIMES, Estimate
from evals.report import Report
from evals.run import CITEWELL, UNCHECKED
from evals.tables import report_tables
from rag.paper import MODEL_WRITTEN_LABEL

_COLOURS = ("#1f6feb", "#d97706", "#0f9d76", "#9553d6", "#6b7280", "#c2410c")


def report_html(report: Report) -> str:
    import jinja2

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    template = Path(__file__).with_name("report.html.j2").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        run=report.run,
        summary_label=MODEL_WRITTEN_LABEL,
        tables=report_tables(report),
        plots=_plots(report),
        comparisons=report.comparisons,
        failures=report.failures,
        results=report.run.results[CITEWELL],
        unchecked=report.run.results.get(UNCHECKED, {}),
    )


def _plots(report: Report) -> dict[str, str]:
    """Each plot's title, and its picture as a data URL."""
    summaries = report.summaries
    shown = [m for m in SHARES if m != "own_words" or report.run.llm != "none"]
    overall = {
        system: {metric: summary.overall[metric] for metric in shown if metric in summary.overall}
        for system, summary in summaries.items()
    }

    def by_kind(*metrics: str) -> dict[str, dict[str, Estimate]]:
        return {
            system: {kind: e[m] for kind, e in summary.kinds.items() for m in metrics if m in e}
            for system, summary in summaries.items()
        }

    panels = {
        "Overall": overall,
        "Correct, by kind": by_kind("correct", "refused"),
        "Recall@5, by kind": by_kind("recall@5"),
    }
    figures = {title: _intervals(found) for title, found in panels.items() if found[CITEWELL]}
    figures["Share of questions done within a time"] = _latency(report)
    return {title: _data_url(figure) for title, figure in figures.items()}


def _intervals(by_system: dict[str, dict[str, Estimate]]) -> Any:
    rows = list(by_system[CITEWELL])
    systems = [system for system, found in by_system.items() if found]
    figure, axes = _figure(height=1.1 + len(rows) * (0.2 + 0.07 * len(systems)))
    for place, system in enumerate(systems):
        shift = (place - (len(systems) - 1) / 2) * 0.7 / len(systems)
        found = [(i + shift, e) for i, row in enumerate(rows) if (e := by_system[system].get(row))]
        heights = [height for height, _ in found]
        colour = _COLOURS[list(by_system).index(system) % len(_COLOURS)]
        axes.hlines(heights, [e.low for _, e in found], [e.high for _, e in found], color=colour)
        axes.plot([e.value for _, e in found], heights, "o", ms=4, color=colour, label=system)
    # A kind is the user's own text, which must not be read as mathematics.
    axes.set_yticks(range(len(rows)), [row[:30] for row in rows], parse_math=False)
    axes.set(xlim=(-0.02, 1.02), ylim=(len(rows) - 0.5, -0.5))
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def _latency(report: Report) -> Any:
    figure, axes = _figure(height=3)
    # Dashed, because without an LLM the answer's line lies on the evidence's.
    for metric, colour, style in zip(TIMES, _COLOURS, ("-", "-", "--"), strict=False):
        if times := [s[metric] for s in report.scores[CITEWELL].values() if metric in s]:
            axes.ecdf(times, color=colour, ls=style, label=metric.removesuffix("_seconds"))
    axes.set_xlabel("seconds")
    axes.set_xlim(left=0)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    return figure


def _figure(*, height: float) -> tuple[Any, Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.6, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", color="#e5e7eb")
    axes.set_axisbelow(True)
    return figure, axes


def _data_url(figure: Any) -> str:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()

"""A report as tables of text, which the terminal and the HTML page both show."""

from collections.abc import Sequence
from dataclasses import dataclass

from evals.metrics import METRICS, Estimate
from evals.report import Report
from evals.run import CITEWELL

_LISTED = 15


@dataclass(frozen=True)
class Table:
    title: str
    rows: list[list[str]]
    """The first row names the columns."""


def report_tables(report: Report) -> list[Table]:
    tables = [_overall(report), _by_kind(report)]
    return tables + ([_differences(report)] if report.comparisons else [])


def report_text(report: Report) -> str:
    parts = [report.run.heading]
    parts += [f"{table.title}\n{aligned(table.rows)}" for table in report_tables(report)]
    for name, found in report.comparisons.items():
        parts[-1] += f"\n  Against {name}: better on {_some(found.better)}"
        parts[-1] += f"; worse on {_some(found.worse)}"
    if report.failures:
        shown = list(report.failures.items())[:_LISTED]
        lines = [f"  {key}: {'; '.join(reasons)}" for key, reasons in shown]
        title = f"{len(shown)} of {len(report.failures)} failures (--html shows the evidence)"
        parts.append("\n".join([title, *lines]))
    return "\n\n".join(parts)


def aligned(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(len(cell) for cell in column) for column in zip(*rows, strict=True)]
    return "\n".join("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _overall(report: Report) -> Table:
    ours = report.summaries[CITEWELL].overall
    rows = [
        [metric, str(ours[metric].n)]
        + [_cell(summary.overall.get(metric)) for summary in report.summaries.values()]
        for metric in METRICS
        if metric in ours and (metric != "own_words" or report.run.llm != "none")
    ]
    title = "Overall (95% intervals; times are medians)"
    return Table(title, [["metric", "n", *report.summaries], *rows])


def _by_kind(report: Report) -> Table:
    kinds = {
        kind: found | ({"correct": found["refused"]} if "refused" in found else {})
        for kind, found in report.summaries[CITEWELL].kinds.items()
    }
    answered = any("correct" in found for found in kinds.values())
    columns = ["correct", "recall@5", "mrr"] if answered else ["recall@5", "mrr", "ndcg@10"]
    rows = [
        [kind, str(max(e.n for e in found.values())), *(_cell(found.get(c)) for c in columns)]
        for kind, found in kinds.items()
    ]
    return Table("By kind", [["kind", "n", *columns], *rows])


def _differences(report: Report) -> Table:
    columns = [found.differences for found in report.comparisons.values()]
    rows = [
        [metric, *(_difference(column.get(metric)) for column in columns)]
        for metric in METRICS
        if any(metric in column for column in columns)
    ]
    title = "citewell minus the other, paired (* the interval excludes zero)"
    return Table(title, [["metric", *report.comparisons], *rows])


def _cell(found: Estimate | None) -> str:
    return f"{found.value:.3f} [{found.low:.2f}, {found.high:.2f}]" if found else "-"


def _difference(found: Estimate | None) -> str:
    if not found:
        return "-"
    star = " *" if found.low > 0 or found.high < 0 else ""
    return f"{found.value:+.3f} [{found.low:+.2f}, {found.high:+.2f}] n={found.n}{star}"


def _some(ids: Sequence[str]) -> str:
    more = ", …" if len(ids) > _LISTED else ""
    return f"{len(ids)}: {', '.join(ids[:_LISTED])}{more}" if ids else "none"

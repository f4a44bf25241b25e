"""Papers written for reference managers, spreadsheets and scripts, in forms that read back."""

from rag.export.bibtex import bibtex_entries
from rag.export.escaping import latex_escape, safe_cell
from rag.export.formats import FORMATS, ExportReport, format_for, write_papers

__all__ = [
    "FORMATS",
    "ExportReport",
    "bibtex_entries",
    "format_for",
    "latex_escape",
    "safe_cell",
    "write_papers",
]

"""Papers written for reference managers, spreadsheets and scripts, in forms that read back."""

from rag.export.bibtex import bibtex_entries
from rag.export.escaping import latex_escape, safe_cell

__all__ = ["bibtex_entries", "latex_escape", "safe_cell"]

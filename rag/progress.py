"""How long jobs report on themselves."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's label, the units done, and the total if it is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Report nothing."""

"""Errors that are shown to the user as one line: the cause, then the fix."""


class CitewellError(Exception):
    """Something failed. The message says what, and what to do next."""


class UsageError(CitewellError):
    """The request itself is wrong, such as an empty question or an unknown setting."""

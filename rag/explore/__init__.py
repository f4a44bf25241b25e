"""Questions about the whole library, and about lists of its papers."""

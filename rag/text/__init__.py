"""Text as people wrote it, made readable and searchable."""

"""The HTTP API, and the checks that stand in front of it and of the page."""

"""Models and their runtimes."""

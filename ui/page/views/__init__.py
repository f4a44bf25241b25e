"""One module for each part of the page: its components and their handlers."""

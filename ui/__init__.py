"""Front ends. None holds retrieval or answering logic."""

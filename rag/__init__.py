"""The engine. Internal: programs import `citewell` instead."""

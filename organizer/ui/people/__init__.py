"""The People page and its questions."""

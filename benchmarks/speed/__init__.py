"""The analysis beside peers, and each feature."""

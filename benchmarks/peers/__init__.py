"""Scripts that run other programs for comparison, each in an environment of its own."""

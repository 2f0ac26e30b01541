"""The play queue and the output stream. Knows no Qt."""

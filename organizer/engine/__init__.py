"""Audio in, Analysis out. Knows no Qt and no database."""

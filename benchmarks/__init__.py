"""Accuracy and speed, beside the papers and peers."""

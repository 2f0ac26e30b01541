"""Clip descriptors, their distances, and the index over them."""

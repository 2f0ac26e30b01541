"""Dialogs. None of them blocks: each opens, and calls back with its answer."""

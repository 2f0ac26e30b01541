"""Streaming decode, track choice and downmix."""

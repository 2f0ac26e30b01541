"""The window. It holds no signal processing and no SQL."""

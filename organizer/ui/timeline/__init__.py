"""The timeline of one recording: overview, waveform and lanes."""

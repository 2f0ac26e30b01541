"""Makes the sound network and the projection for teaching: `python -m training.sounds`."""

"""What is measured from samples: spectra, the papers' descriptors, prosody, the encoder."""

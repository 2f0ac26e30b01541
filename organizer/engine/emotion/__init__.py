"""How each utterance sounds: neutral, happy, sad or angry."""

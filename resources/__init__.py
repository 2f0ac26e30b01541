"""Trained models and icons. Installed as organizer.resources."""

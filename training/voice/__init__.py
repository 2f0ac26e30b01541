"""The built-in voice network and all that is fitted to it. `python -m training.voice --help` lists the steps."""

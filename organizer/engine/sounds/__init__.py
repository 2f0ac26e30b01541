"""The class track and the sound track."""

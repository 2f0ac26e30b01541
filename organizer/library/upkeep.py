"""What each feature does to keep in step with the library.

Every function here is called inside the write that made the change, so a kill leaves nothing half done.
"""

from organizer.library import clips, duplicates, emotions, linking, taught
from organizer.library.history import Change
from organizer.library.store import Store


def link(store: Store, recording: int) -> None:
    """The recording has voices with no person yet. Those still without one afterwards become new people."""
    linking.link(store, recording)


def analysed(store: Store, recording: int) -> None:
    """The recording has new evidence, and its timeline and people are in place."""
    clips.update(store, recording)
    duplicates.look_for(store, recording)
    taught.analysed(store, recording)
    emotions.update(store, recording)


def edited(store: Store, change: Change) -> None:
    """The user said something, or undid or redid it, and the timelines and people show it."""
    for recording in {recording for recording, track in change.tracks if track in ("class", "speaker")}:
        clips.update(store, recording)
    taught.relearn(store, change.sounds)
    emotions.edited(store, change)


def forgotten(store: Store, recordings: set[int]) -> None:
    """A person's voices have gone from these recordings, whose evidence is now blank where they spoke."""
    linking.forget_voiceprints(store)
    clips.erase(store, recordings)
    taught.forgotten(store, recordings)

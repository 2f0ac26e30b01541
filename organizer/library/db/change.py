"""What a write touched. `derived` turns it into jobs, and the window reloads by it."""

from dataclasses import dataclass, field, fields

from organizer.engine.tracks import Track


@dataclass
class Change:
    analysed: set[tuple[int, str]] = field(default_factory=set)
    """Recordings, each with a stage that has a new result."""
    found: set[tuple[int, Track]] = field(default_factory=set)
    corrected: set[tuple[int, Track]] = field(default_factory=set)
    """Recordings, each with a track whose corrections, imported labels or speaker count changed."""
    claimed: set[int] = field(default_factory=set)
    """Recordings in which a voice was confirmed or moved."""
    sounds: set[str] = field(default_factory=set)
    """Sounds that were taught, untaught or corrected."""
    erased: set[int] = field(default_factory=set)
    """Recordings whose evidence has been blanked where a forgotten person spoke."""
    shown: set[tuple[int, Track]] = field(default_factory=set)
    strangers: set[int] = field(default_factory=set)
    """Recordings with voices that have no person yet."""
    people: set[int] = field(default_factory=set)
    """People who gained or lost a voice."""
    passages: set[tuple[int, float, float]] = field(default_factory=set)
    """Recordings, each with a span in which words have been found or corrected."""
    transcribed: set[int] = field(default_factory=set)
    """Recordings whose transcript was asked for, begun or finished."""
    worded: set[int] = field(default_factory=set)
    """Recordings whose sentences changed."""

    private_places: bool = False

    # Nothing is derived from the rest.
    described: set[int] = field(default_factory=set)
    """People of whom something was said: a name, a gender, or that they are not someone else."""
    marked: set[int] = field(default_factory=set)
    """Recordings whose stars, tags, notes or date changed, or what is set aside of them."""
    files: bool = False
    collections: bool = False
    privacy: bool = False
    """Something was put off the record or back on it, or reviewed."""
    searches: bool = False
    history: bool = False
    unknown: bool = False
    """Another program has written, and may have changed anything."""

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def __ior__(self, other: "Change") -> "Change":
        for name in (one.name for one in fields(self)):
            if theirs := getattr(other, name):
                setattr(self, name, getattr(self, name).__or__(theirs))
        return self

    @property
    def spreads(self) -> bool:
        """Whether anything may be derived from it."""
        causes = self.analysed, self.found, self.corrected, self.claimed, self.sounds, self.erased, self.shown
        return (
            any((*causes, self.strangers, self.people, self.passages, self.transcribed, self.worded))
            or self.private_places
        )

    @property
    def of_people(self) -> bool:
        """Whether the list of people, or what it says of one, may differ."""
        spoken = any(track == "speaker" for _, track in self.shown)
        return bool(self.unknown or self.people or self.described or spoken)

    @property
    def of_lists(self) -> bool:
        """Whether any list of recordings or of moments may differ."""
        said = self.marked or self.collections or self.privacy
        return bool(self.of_people or self.files or self.shown or said or self.analysed or self.of_words)

    @property
    def of_words(self) -> bool:
        return bool(self.unknown or self.transcribed or self.worded)

    def touches(self, recording: int | None) -> bool:
        """Whether anything that is shown of one recording, or of a file that has none yet, may differ."""
        own = {one for pairs in (self.shown, self.corrected, self.analysed) for one, _ in pairs} | self.marked
        anyone = self.unknown or self.files or self.described or self.people or self.sounds or self.privacy
        return bool(anyone or recording in own)

"""Openly licensed music, voices and sounds from Debian packages and public repositories, to widen the corpus."""

import difflib
import re
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from organizer.engine.audio.source import Source
from organizer.engine.grid import RATE
from training import corpus
from training.corpus import Clip

SOURCES = corpus.WORK / "sounds" / "sources"
REPOSITORIES = {
    "noise-of-life": "amsehili/noise-of-life",
    "jamendolyrics": "f90/jamendolyrics",
    "songs": "UltraStar-Deluxe/songs",
    "legato_vocal_tutorial": "sfzinstruments/legato_vocal_tutorial",
}

# A package or repository, a pattern for paths in it, the kind, and the seconds to take from the middle of each file.
# None holds the work of an artist of `test`, or those classes of noise-of-life that ESC-50 may share sources with.
SHELVES = [
    ("singularity-music", r"\.ogg$", "music", 40),
    ("hyperrogue-music", r"/music/(?!hr-savino)", "music", 40),  # FFmpeg cannot open those
    ("drascula-music", r"\.ogg$", "music", 20),
    ("wesnoth-1.16-music", r"(?<!silence)\.ogg$", "music", 25),
    ("fretsonfire-songs-muldjord", r"\.ogg$", "music", 30),
    ("fretsonfire-songs-sectoid", r"\.ogg$", "music", 30),
    ("asterisk-moh-opsound-wav", r"\.wav$", "music", 60),
    ("hedgewars-data", r"/Music/", "music", 20),
    ("sonic-pi-samples", r"/loop_(?!3d|drone)", "music", 10),
    ("scratch", r"/Music Loops/", "music", 20),
    ("sonic-pi-samples", r"/(guit|drum|bass|bd|sn|tabla)_", "instrument", 6),
    ("scratch", r"/Instruments/|/Percussion/(?!Hand)", "instrument", 6),
    ("lmms-common", r"/(instruments|latin|basses|stringsnpads)/(?!harps)|/drums/(?!clap|kick04)", "instrument", 6),
    ("scratch", r"/Vocals/(?!BeatBox|Ya\.)", "singing", 10),
    ("legato_vocal_tutorial", r"/vowel_sustain/|_froma[34]\.", "singing", 4),
    ("fillets-ng-data-cs", r"/cs/\w+-[mv]-[a-e]", "speech", 8),
    ("fillets-ng-data-nl", r"/nl/\w+-[mv]-[a-e]", "speech", 8),
    ("hedgewars-data", r"/voices/(?!Robot|Singer)\w+/Laugh", "laughter", 8),
    ("lmms-common", r"/applause", "applause", 10),
    ("libreoffice-common", r"/applause", "applause", 10),
    ("scratch", r"/(Animal|Effects|Electronic)/|/Human/(?!Laugh|Party)", "environment", 8),
    ("scratch", r"/Human/Laugh", "laughter", 8),
    ("tuxpaint-stamps-default", r"/(animals|household|vehicles)/(?!.*_desc).*\.ogg$", "environment", 8),
    ("noise-of-life", r"/(Dishes|ElectricalShaver|Keys|Paper|Yawn|FemaleScream|MaleScream)/.*[05]\.", "environment", 6),
    ("jamendolyrics", r"(Rombos|saru|Yuanan|Tordu|cancion)\.mp3$", "music", 240),
    ("songs", r"/(Jonathan Coulton|Fairy Bot|Joshua Morin|Steven Dunston)[^/]*/audio\.", "music", 120),
]
_NAMED = {
    "dog": r"^dog",
    "cat": r"^(cat|kitten|meow)",
    "pig": r"^pig",
    "cow": r"^(cow|bull|bison)",
    "sheep": r"sheep|goat|^ram",
    "hen": r"^hen",
    "rooster": r"^rooster",
    "crow": r"^crow",
    "frog": r"^frog",
    "insects": r"^(bee|mosquito|hornet)$",
    "crickets": r"cricket|grasshopper",
    "chirping_birds": r"^(bird|blackbird|lark)",
    "crying_baby": r"^babycry",
    "coughing": r"^cough",
    "sneezing": r"^sneeze",
    "footsteps": r"^footsteps",
    "drinking_sipping": r"^slurp",
    "water_drops": r"^waterdrop",
    "pouring_water": r"^waterrunning",
    "keyboard_typing": r"^typing",
    "church_bells": r"^belltoll",
    "door_wood_creaks": r"^doorcreak",
    "vacuum_cleaner": r"^vacuum",
    "toilet_flush": r"^toilet",
    "washing_machine": r"^washing",
    "hand_saw": r"^saw",
    "siren": r"^firetruck",
}


@dataclass(frozen=True)
class Loose(Clip):
    """A clip from outside the corpus, held in memory."""

    audio: np.ndarray = field(compare=False, repr=False)

    @classmethod
    def of(cls, audio: np.ndarray, source: str, kind: str, label: str, group: str) -> "Loose":
        return cls("", source, "train", kind, label, group, "", "", "", "", len(audio) / RATE, "", audio.astype("f2"))

    def samples(self) -> np.ndarray:
        return self.audio.astype(np.float32)


def source(name: str) -> Path:
    """The folder of a repository or a Debian package, fetched if need be."""
    folder = SOURCES / name
    if not folder.exists():
        SOURCES.mkdir(parents=True, exist_ok=True)
        if name in REPOSITORIES:
            subprocess.run(
                ["git", "clone", "--depth=1", f"https://github.com/{REPOSITORIES[name]}", folder], check=True
            )
        else:
            subprocess.run(["apt-get", "download", name], cwd=SOURCES, check=True)
            subprocess.run(["dpkg-deb", "--extract", next(SOURCES.glob(f"{name}_*.deb")), folder], check=True)
    return folder


def gathered() -> Iterator[Loose]:
    for name, pattern, kind, seconds in SHELVES:
        for path in sorted(source(name).rglob("*")):
            if (
                path.suffix in (".ogg", ".wav", ".mp3", ".flac")
                and re.search(pattern, path.as_posix())
                and not path.is_symlink()
            ):
                audio = Source(path)
                start = max(0, ((audio.estimated_duration or 0) - seconds) / 2)
                samples = audio.mono(start, start + seconds)
                if len(samples) > RATE / 4 and (peak := np.abs(samples).max()):
                    label = next((label for label, stem in _NAMED.items() if re.search(stem, path.stem.lower())), "")
                    yield Loose.of(samples / peak, name, kind, label, _group(path, name, kind))


def _group(path: Path, name: str, kind: str) -> str:
    """That of the corpus's excerpt of the same work, if there is one, so that the two stay in one fold."""

    def letters(text: str) -> str:
        return re.sub("[^a-z]", "", text.lower())

    if name == "noise-of-life":
        return f"nol_{path.parent.name.lower()}"
    if name not in ("jamendolyrics", "songs"):
        return name if kind in ("music", "singing", "speech") else f"{path.parent.name} {path.stem}"
    title = letters(path.parent.name if name == "songs" else path.stem)
    songs = corpus.clips("train", corpus="cc_songs")
    [closest] = difflib.get_close_matches(title, [letters(Path(song.file).stem) for song in songs], 1, 0)
    return next(song.group for song in songs if letters(Path(song.file).stem) == closest)

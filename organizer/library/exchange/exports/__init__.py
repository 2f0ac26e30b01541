"""Audio, projects, labels and words, written for other programs. Knows no SQL: the library hands it excerpts."""

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from organizer.library.exchange.exports import labels, projects, tables, transcripts
from organizer.library.exchange.exports.cuts import Cut, cuts_of, placed
from organizer.library.exchange.exports.errors import ExportError, TargetExists
from organizer.library.exchange.exports.excerpt import Excerpt, by_recording
from organizer.library.exchange.exports.names import clip_stem, distinct, safe
from organizer.library.exchange.exports.script import script
from organizer.library.exchange.exports.staging import staged
from organizer.library.text import readable

if TYPE_CHECKING:
    from organizer.library.exchange.exports.sound import Cutter

__all__ = ["FORMATS", "Excerpt", "ExportError", "Format", "TargetExists", "export", "format_of", "targets"]


@dataclass(frozen=True)
class Format:
    title: str
    suffix: str
    kind: Literal["audio", "project", "script", "labels", "transcript"]
    text: Callable[..., Iterable[str | bytes]] = lambda *_: ()
    one_recording: bool = False
    """A file cannot say which recording it is about, so each gets its own."""
    evens: bool = False
    """It can hold an even loudness."""

    @property
    def audio(self) -> bool:
        return self.kind == "audio"

    @property
    def transcript(self) -> bool:
        return self.kind == "transcript"

    @property
    def running(self) -> bool:
        """It has a running order, with handles and gaps."""
        return self.kind in ("audio", "project", "script")


FORMATS = {
    "wav": Format("WAV audio", ".wav", "audio", evens=True),
    "flac": Format("FLAC audio", ".flac", "audio", evens=True),
    "mp3": Format("MP3 audio", ".mp3", "audio", evens=True),
    "m4a": Format("M4A audio", ".m4a", "audio", evens=True),
    "rpp": Format("Reaper project", ".rpp", "project", projects.reaper, evens=True),
    "otio": Format("OpenTimelineIO project", ".otio", "project", projects.otio),
    "audacity": Format("Audacity labels", ".txt", "labels", labels.audacity, one_recording=True),
    "rttm": Format("RTTM speaker turns", ".rttm", "labels", labels.rttm),
    "textgrid": Format("Praat TextGrid", ".TextGrid", "labels", labels.textgrid, one_recording=True),
    "vtt": Format("WebVTT", ".vtt", "labels", labels.webvtt, one_recording=True),
    "csv": Format("CSV", ".csv", "labels", tables.as_csv),
    "json": Format("JSON", ".json", "labels", tables.as_json),
    "docx": Format("Transcript for Word", ".docx", "transcript", transcripts.docx),
    "script": Format("Script for Word", ".docx", "script", script),
    "text": Format("Transcript as text", ".txt", "transcript", transcripts.plain),
    "srt": Format("SRT subtitles", ".srt", "transcript", transcripts.srt, one_recording=True),
    "captions": Format("WebVTT captions", ".vtt", "transcript", transcripts.captions, one_recording=True),
}

Plan = dict[Path, list[Excerpt]]
"""What goes into each file."""


def format_of(target: Path) -> str | None:
    """The name of the format that a file's suffix stands for: of two, the first in `FORMATS`."""
    return next((name for name, known in FORMATS.items() if known.suffix.lower() == target.suffix.lower()), None)


def targets(
    excerpts: Sequence[Excerpt], target: Path, format: str, *, emotion: bool = False, separate: bool = False
) -> list[Path]:
    """The files that `export` would write."""
    return list(_plan(excerpts, target, format, emotion=emotion, gender=False, separate=separate))


def export(
    excerpts: Sequence[Excerpt],
    target: Path,
    format: str,
    *,
    emotion: bool = False,
    gender: bool = False,
    separate: bool = False,
    gap: float = 0.0,
    even: bool = False,
    overwrite: bool = False,
    progress: Callable[[float], None] = lambda share: None,
) -> list[Path]:
    """Write every file or none, and return their paths. `progress` may raise to cancel.

    As audio, several excerpts make one supercut, in the order given, with a list of its sources beside it. `target`
    is a folder if there is a file for each excerpt (`separate`), or for each of several recordings.
    """
    kind, plan = FORMATS[format], _plan(excerpts, target, format, emotion=emotion, gender=gender, separate=separate)
    with staged(list(plan), {excerpt.file for excerpt in excerpts}, overwrite=overwrite) as drafts:
        if kind.kind in ("audio", "project"):
            from organizer.library.exchange.exports.sound import Cutter  # brings the decoder, which labels do not need

            write = partial(_write_audio, separate=separate) if kind.audio else _write_project
            with closing(Cutter(even, progress)) as cutter:
                write(cutter, plan, drafts, format, gap)
        else:
            for done, (draft, (path, own)) in enumerate(zip(drafts, plan.items(), strict=True), 1):
                _write_text(
                    draft, kind.text(readable(path.stem), cuts_of(own, gap)) if kind.running else kind.text(own)
                )
                progress(done / len(drafts))
    return list(plan)


def _plan(
    excerpts: Sequence[Excerpt], target: Path, format: str, *, emotion: bool, gender: bool, separate: bool
) -> Plan:
    kind = FORMATS[format]
    chosen = [_disclosed(excerpt, emotion=emotion, gender=gender) for excerpt in _fitting(excerpts, format, emotion)]
    if kind.audio and (separate or (len(chosen) == 1 and target.is_dir())):
        return _in_folder(target, map(clip_stem, chosen), kind.suffix, ([excerpt] for excerpt in chosen))
    if target.is_dir() and not kind.one_recording:
        target /= f"export{kind.suffix}"
    if kind.audio and len(chosen) > 1:
        return {target: chosen, _list_beside(target): chosen}
    if kind.kind == "project":
        masked = {one.path: one.whole for one in chosen if one.origin.masked}
        stems, copies = (safe(path.stem) for path in masked), ([whole] for whole in masked.values())
        return {target: chosen} | _in_folder(target.with_name(f"{target.stem} media"), stems, ".wav", copies)
    if not kind.one_recording:
        return {target: chosen}
    recordings = by_recording(chosen)
    if target.is_dir() or len({excerpt.path for excerpt in excerpts}) > 1:
        return _in_folder(target, (safe(path.stem) for path in recordings), kind.suffix, recordings.values())
    return {target: recordings[chosen[0].path]}


def _list_beside(supercut: Path) -> Path:
    """If "q sources.csv" is that of q.mp3, then q.m4a gets "q.m4a sources.csv", and keeps it."""
    usual, own = (supercut.with_name(f"{name} sources.csv") for name in (supercut.stem, supercut.name))
    twins = (supercut.with_suffix(kind.suffix) for kind in FORMATS.values() if kind.audio)
    exists = os.path.exists  # Path's raises for a name that is too long, which is for `staged` to explain
    taken = not exists(supercut) and exists(usual) and any(map(exists, twins))
    return own if taken or exists(own) else usual


def _in_folder(folder: Path, stems: Iterable[str], suffix: str, contents: Iterable[list[Excerpt]]) -> Plan:
    return {folder / f"{stem}{suffix}": own for stem, own in zip(distinct(stems), contents, strict=True)}


def _fitting(excerpts: Sequence[Excerpt], format: str, emotion: bool) -> Sequence[Excerpt]:
    if not (excerpts := [excerpt for excerpt in excerpts if excerpt.end > excerpt.start]):
        raise ExportError("There is nothing to export.")
    if format == "rttm" and not (excerpts := [excerpt for excerpt in excerpts if excerpt.track == "speaker"]):
        raise ExportError("RTTM holds only speakers' turns, and the selection has none.")
    unasked = not emotion and not FORMATS[format].running
    if unasked and not (excerpts := [excerpt for excerpt in excerpts if excerpt.track != "emotion"]):
        raise ExportError("The selection has only emotion labels, which are exported only when asked for.")
    return excerpts


def _disclosed(excerpt: Excerpt, *, emotion: bool, gender: bool) -> Excerpt:
    if excerpt.track == "emotion" and not emotion:
        excerpt = replace(excerpt, track="", label="", confidence=1.0, confirmed=False)
    return excerpt if gender or not excerpt.gender else replace(excerpt, gender=None)


def _write_text(path: Path, text: Iterable[str | bytes]) -> None:
    with path.open("wb") as file:
        file.writelines(part if isinstance(part, bytes) else part.encode(errors="backslashreplace") for part in text)


def _write_audio(cutter: "Cutter", plan: Plan, drafts: list[Path], format: str, gap: float, *, separate: bool) -> None:
    clips = [cuts_of(own, gap) for own in plan.values()][: None if separate else 1]
    cutter.expect(cut for cuts in clips for cut in cuts)
    for draft, cuts in zip(drafts, clips, strict=False):
        cutter.write(cuts, draft, format)
    if len(drafts) > len(clips):
        _write_text(drafts[-1], tables.spreadsheet(_sources(clips[0])))


def _sources(cuts: list[Cut]) -> list[dict[str, Any]]:
    starts, excerpts = zip(*placed(cuts), strict=True)
    return [{"at": round(at, 3), **row} for at, row in zip(starts, tables.rows(excerpts), strict=True)]


def _write_project(cutter: "Cutter", plan: Plan, drafts: list[Path], format: str, gap: float) -> None:
    (target, excerpts), *copies = plan.items()
    cuts, wholes = cuts_of(excerpts, gap), [cuts_of(own) for _, own in copies]
    cutter.expect(cut for own in wholes for cut in own)
    media = {path: cutter.media(own[0]) for path, own in by_recording(excerpts).items()}
    for draft, (path, [whole]), own in zip(drafts[1:], copies, wholes, strict=True):
        cutter.write(own, draft, "wav", as_it_is=True)
        media[whole.path] = media[whole.path]._replace(path=path.absolute())
    project = projects.Project(readable(target.stem), cuts, media, list(map(cutter.gain_in_editor, cuts)))
    _write_text(drafts[0], FORMATS[format].text(project))

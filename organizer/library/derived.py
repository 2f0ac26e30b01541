"""How a change spreads. This is the one file that knows every feature; no updater knows another.

    an edit or a stage's result → Change → jobs → updaters, in the order below → further Changes

The jobs are written with the change, so a kill loses none. Each updater computes without the lock and writes in short
transactions, so work on the whole library never keeps an edit waiting.
"""

import json
from collections.abc import Collection, Iterator
from functools import partial

from organizer.engine.cores import single_threaded_blas
from organizer.library.db import jobs
from organizer.library.db.change import Change
from organizer.library.db.store import Pace, Store
from organizer.library.edits.corrections import speaker_count
from organizer.library.edits.history import Edit
from organizer.library.edits.saying import WORDS
from organizer.library.people import emotions, forgetting, linking
from organizer.library.privacy import following
from organizer.library.results import evidence, persons
from organizer.library.similar import duplicates, index
from organizer.library.sounds import detectors
from organizer.library.timeline import overlay
from organizer.library.words import passages, sentences, subtitles


def _timeline(store: Store, job: jobs.Job) -> Iterator[jobs.Write]:
    if "speaker" in job.details and speaker_count(store, job.subject):  # another count brings new voices
        linking.load_voiceprints(store)
    return overlay.update(store, job)


def _release(store: Store, job: jobs.Job) -> Iterator[jobs.Write]:
    if not store.value("SELECT 1 FROM files WHERE recording = ?", [job.subject]):
        yield partial(following.part_from_duplicates, store, job.subject)
    yield from overlay.release(store, job)


UPDATERS: dict[str, jobs.Updater] = {
    jobs.TIMELINE: _timeline,
    jobs.MOVES: overlay.decide_again,
    jobs.RELEASE: _release,
    jobs.ERASE: forgetting.erase,
    jobs.UTTERANCES: emotions.describe,
    jobs.EMOTIONS: emotions.judge_person,
    jobs.INDEX: index.update,
    jobs.SCRUB: index.scrub,
    jobs.DUPLICATES: duplicates.look_for,
    jobs.HITS: detectors.search,
    jobs.TAUGHT: detectors.relearn,
    jobs.SUBTITLES: subtitles.update,
    jobs.SENTENCES: sentences.update,
    jobs.SWEEP: evidence.sweep,
}


def spread(store: Store, change: Change) -> None:
    """Called inside the write that made the change. Only what must never be seen undone is done at once."""

    def analysed(*stages: str) -> set[int]:
        return {recording for recording, stage in change.analysed if stage in stages}

    def on(pairs: Collection[tuple[int, str]], *tracks: str) -> set[int]:
        return {recording for recording, track in pairs if track in tracks}

    if change.private_places:
        following.flag_again(Edit(store))
    for recording in sorted(change.strangers):
        linking.link(store, recording)
    persons.estimate_genders(store, change.people)
    if change.erased:
        for recording in change.erased:
            index.erase(store, recording)
            sentences.erase(store, recording)
        detectors.discard(store, detectors.taught_in(store, change.erased))
        jobs.put(store, jobs.SCRUB, [0])
        jobs.put(store, jobs.DUPLICATES, [one for one in change.erased if duplicates.listed(store, one)])

    jobs.put_each(store, jobs.TIMELINE, sorted(one for one in change.corrected | change.found if one[1] != WORDS))
    jobs.put(store, jobs.TIMELINE, sorted(change.claimed), overlay.PEOPLE)
    jobs.put(store, jobs.UTTERANCES, on(change.shown, "speaker") | on(change.corrected, "emotion"))
    jobs.put(store, jobs.UTTERANCES, analysed("emotion"), "anew")
    jobs.put(store, jobs.EMOTIONS, change.people)
    described = analysed("sounds", "speakers", "similarity") | change.erased
    jobs.put(store, jobs.INDEX, described | on(change.shown, "class", "speaker"))
    jobs.put(store, jobs.DUPLICATES, analysed("similarity"))
    new_traits = analysed("sounds") | change.erased
    if (new_traits or change.sounds) and (taught := detectors.names(store)):
        jobs.put(store, jobs.HITS, new_traits)
        jobs.put(store, jobs.TAUGHT, (change.sounds & taught) | detectors.taught_in(store, new_traits))
    reworded = on(change.shown, "speaker") | on(change.corrected, WORDS) | change.erased | change.transcribed
    jobs.put(store, jobs.SENTENCES, passages.begun(store, reworded), sentences.WHOLE)
    jobs.put_each(store, jobs.SENTENCES, ((recording, json.dumps(span)) for recording, *span in change.passages))
    jobs.put(store, jobs.MEANING, change.worded)


@single_threaded_blas()
def catch_up(store: Store, kinds: Collection[str], pace: Pace, subject: int | None) -> None:
    """After each slice of work, the first kind in the table that has any goes next.

    The updaters multiply small matrices, for which waking more threads costs more than it gives.
    """
    wanted = [
        kind for kind in UPDATERS if kind in (kinds or UPDATERS) and not (kind == jobs.MOVES and store.is_writing)
    ]
    running: dict[str, Iterator[None]] = {}
    while kind := jobs.first_due(store, wanted, subject):
        pace()
        if kind not in running:
            running[kind] = jobs.working_off(store, kind, UPDATERS[kind], subject)
        if next(running[kind], True):
            del running[kind]
        if store.is_writing:
            store.spread()

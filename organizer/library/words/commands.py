"""Reading and correcting transcripts, and what guides them: languages and the word list."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence

from organizer.engine.timeline import Segment, gaps
from organizer.engine.words.word import Word
from organizer.library import text as texts
from organizer.library.db import jobs
from organizer.library.db.clauses import under
from organizer.library.db.store import Store
from organizer.library.edits.history import Edit, edit
from organizer.library.edits.saying import WORDS, say
from organizer.library.errors import BadRequest
from organizer.library.paths import AnyPath, absolute, stored_path
from organizer.library.query import sentences as stored
from organizer.library.query import terms
from organizer.library.query.filters import Filter
from organizer.library.query.recordings import EVERYTHING, Recordings
from organizer.library.results.times import within
from organizer.library.values import Sidecar, Spoken, Transcript
from organizer.library.words import cues, languages, layers, passages, queue, respelling, sentences

LONGEST_CORRECTION = 5000
"""Characters."""
_SLIVER = 0.1  # seconds in which no word fits
_REACH = 10.0  # seconds by which a word may start before a span, or a phrase run on after it
_SETTLED = 30.0  # seconds from a change, beyond which a sentence starts where it did
_AT = "recording = ?1 AND track = ?2 AND NOT aside AND present AND start < ?3 AND end > ?3"


class Words:
    def __init__(self, store: Store) -> None:
        self._store = store

    def transcript(self, recording: int, start: float = 0.0, end: float = math.inf) -> Transcript:
        """As far as it has been made. With a span, only the words that start in it."""
        store = self._store
        with store.read():
            (run, _), source = passages.run_of(store, recording), cues.source(store, recording, shown=True)
            persons = dict(store.rows("SELECT id, person FROM voices WHERE recording = ?", [recording]))
            parts = (
                sentences.grouped(store, recording, layers.shown(store, recording, start, end)) if run or source else []
            )
            state = store.rows("SELECT language, whole FROM transcripts WHERE recording = ?", [recording])
            [(language, whole)] = state or [(None, False)]
            language = (source and (source.language or languages.settings(store)(recording))) or language
            waiting = bool(queue.queued(store, recording))
        spoken = [
            [
                Spoken(w.start, w.end, w.text, w.confidence, w.spaced, persons.get(voice), said, anchor)
                for w, voice, said, anchor in part
            ]
            for part in parts
        ]
        model, subtitles = run.choice if run else None, stored_path(source.path) if source else None
        return Transcript(language, spoken, bool(whole or source or not persons), model, waiting, subtitles)

    def revised(
        self, recording: int, earlier: Sequence[list[Spoken]] = (), sources: frozenset[Segment] = frozenset()
    ) -> tuple[Transcript, frozenset[Segment]]:
        """The transcript, and its sources. With those of an earlier call, only what differs is read."""
        with self._store.read():
            now, starts = layers.sources(self._store, recording), [sentence[0].start for sentence in earlier]
            start, end = self._unsettled(recording, starts, now ^ sources)
            part = self.transcript(recording, start, end)
        before, after = earlier[: bisect_left(starts, start)], earlier[bisect_left(starts, end) :]
        return part._replace(sentences=[*before, *part.sentences, *after]), now

    def _unsettled(self, recording: int, starts: list[float], changed: frozenset[Segment]) -> tuple[float, float]:
        """From one of the `starts` of sentences to another, around all that has changed."""
        if not changed:
            return 0.0, 0.0
        first = bisect_left(starts, min(one.start for one in changed) - _SETTLED) - 1
        stop = bisect_left(starts, max(one.end for one in changed) + _SETTLED)
        start, end = starts[first] if first > 0 else 0.0, starts[stop] if stop < len(starts) else math.inf
        return start, sentences.reach(self._store, recording, start, end)

    def sidecars(self, recording: int) -> list[Sidecar]:
        """The files of subtitles beside it."""
        query = """SELECT DISTINCT sidecar, nullif(sidecars.language, ''), CASE WHEN fault NOT NULL THEN 'problem'
            WHEN exported THEN 'exported' WHEN subtitles.path IS NOT sidecar THEN 'unused'
            WHEN gives_way THEN 'replaced' ELSE 'used' END, fault
            FROM files JOIN sidecars ON file = id LEFT JOIN subtitles USING (recording)
            WHERE recording = ? ORDER BY sidecar"""
        return [Sidecar(stored_path(path), *rest) for path, *rest in self._store.rows(query, [recording])]

    def use_subtitles(self, recording: int) -> None:
        """Go back to them from a model's transcript, which is kept."""
        with self._store.write():
            if not cues.source(self._store, recording):
                raise BadRequest("That recording has no subtitles that can be used.")
            cues.give_way(self._store, [recording], False)
        jobs.catch_up(self._store, jobs.SENTENCES)

    def quotes(self, people: Iterable[int]) -> dict[int, str]:
        """A sentence that each has said, if there is one."""
        with self._store.read():
            return {person: text for person in people if (text := stored.sample(self._store, person))}

    def correct(self, recording: int, start: float, end: float, text: str) -> None:
        """Put text in place of the words whose middles lie in a span. With no text, they are removed."""
        if len(text) > LONGEST_CORRECTION:
            raise BadRequest(f"A correction can have at most {LONGEST_CORRECTION:,} characters.")
        with edit(self._store, "Correct words") as change:
            start, end = within(self._store, recording, start, end)
            if not passages.begun(self._store, [recording]):
                raise BadRequest("That recording has no transcript yet.")
            near = [one.word for one in layers.shown(self._store, recording, start - _REACH, end)]
            old = [w for w in near if start <= (w.start + w.end) / 2 <= end or w.start < (start + end) / 2 < w.end]
            _correct(change, recording, old or [Word(start, end, "")], text)

    def replace(self, old: str, new: str, wanted: Filter = EVERYTHING) -> int:
        """Wherever whole words are said, in any case, and the filter matches. Gives the number of places.

        The new spelling joins the word list.
        """
        if not (old.strip() and new.strip()):
            raise BadRequest("Give both the words to replace and those to put in their place.")
        old, new = texts.name(old), texts.name(new)
        pattern = respelling.whole_words(old)
        with self._store.read():
            hits = Recordings(self._store).find(wanted & Filter(said='"{}"'.format(" ".join(terms.terms(old)))))
            found = {
                (hit.recording, words[0].start): (words, text)
                for hit in hits
                for words, text in respelling.replaced(
                    self._words_from(hit.recording, hit.start, hit.end), pattern, new
                )
                if words[0].start < hit.end
            }
        with edit(self._store, f"Replace {old}") as change:
            for (recording, _), (words, text) in found.items():
                _correct(change, recording, words, text)
            if found:
                change.put_once("word_list", text=new)
        return len(found)

    def _words_from(self, recording: int, start: float, end: float) -> list[Word]:
        """With those that a phrase may run on into."""
        return [one.word for one in layers.shown(self._store, recording, start, end + _REACH)]

    def word_list(self) -> list[str]:
        """Names and terms that new transcripts are to spell this way. The names of people count without being here."""
        return self._store.column("SELECT text FROM word_list ORDER BY fold(text)")

    def set_word_list(self, entries: Iterable[str]) -> None:
        wanted = {texts.name(entry) for entry in entries if entry.strip()}
        with edit(self._store, "Edit word list") as change:
            before = set(self.word_list())
            for entry in before - wanted:
                change.drop("word_list", "text = ?", [entry])
            for entry in sorted(wanted - before):
                change.put("word_list", text=entry)

    def language(self, path: AnyPath) -> str | None:
        """As it is set for a file or a folder, or else for the nearest folder above it."""
        entry = Recordings(self._store).at(path)
        return languages.settings(self._store)(entry.recording if entry and entry.recording else absolute(path))

    def set_language(self, path: AnyPath, language: str | None) -> None:
        """Of a file or a folder. None goes back to finding it from the speech. `transcribe` redoes what differs."""
        entry = Recordings(self._store).at(path)
        with edit(self._store, "Set language") as change:
            by_recording = entry and entry.recording
            passages.doubt_language(self._store, under(absolute(path)))
            languages.set_language(change, {"path": texts.readable(absolute(path))}, None if by_recording else language)
            if by_recording:
                languages.set_language(change, {"recording": by_recording}, language)


def _correct(change: Edit, recording: int, old: Sequence[Word], text: str) -> None:
    """All of the span is the user's now, so that another model adds nothing between their words."""
    new = respelling.respelled(old, texts.readable(text).replace("\0", " "))
    touched, whole = change.store.change, (recording, WORDS)
    was_whole = whole in touched.corrected
    for word in old:
        change.drop("corrections", _AT, [recording, WORDS, (word.start + word.end) / 2])
    for gap in gaps([Segment(word.start, word.end) for word in new], old[0].start, old[-1].end):
        if gap.duration > _SLIVER or not new or any(gap.start <= word.start < gap.end - 1e-3 for word in old):
            say(change, recording, WORDS, gap.start, gap.end, present=False)
    for word in new:
        say(change, recording, WORDS, word.start, word.end, label=" " * word.spaced + word.text)
    if not was_whole:  # only the sentences here need be made again, which for hours of talk saves seconds
        touched.corrected.discard(whole)
        touched.passages.add((recording, old[0].start, max(word.end for word in (*old, *new))))

"""What is done for a part of a long transcript, to save time, comes out as if it had been done for all of it."""

import random
from dataclasses import replace

import pytest

from organizer.library import Filter
from organizer.library.db import jobs
from organizer.library.query import skimming
from organizer.library.words import sentences
from tests.library.speaking import SCRIPTS
from tests.library.tones import ANNA, BERT, CARA, DIRK, write
from tests.library.views import recording


@pytest.fixture
def long(whisperer, library, talks):
    write(talks / "long.wav", *[(ANNA, 14), (BERT, 6), (CARA, 7), (DIRK, 3)] * 6)
    library.add(talks, jobs=1)
    library.transcribe()
    return recording(library, talks / "long.wav")


def stored_as_if_made_anew(library, recording):
    store, query = library.store, "SELECT sentences.*, terms FROM sentences JOIN said ON said.rowid = id"
    rows = store.rows(query)
    with store.write():
        jobs.put(store, jobs.SENTENCES, [recording], sentences.WHOLE)
    library.catch_up()
    return store.rows(query) == rows


def test_edits_give_the_same_words_and_sentences_as_reading_anew(library, long):
    chance = random.Random(0)
    transcript, sources = library.words.revised(long)
    for step in range(24):
        word, before = chance.choice(transcript.words), transcript.sentences
        if step % 6 == 4:
            library.history.undo()
        elif step % 6 == 5:
            turn = chance.choice(library.recordings.timeline(long)["speaker"])
            library.corrections.relabel([turn], next(w.person for w in transcript.words if w.person != turn.person))
        else:
            library.words.correct(long, word.start, word.end, chance.choice(["", "Stop. Go", "and", "End."]))
        transcript, sources = library.words.revised(long, before, sources)
        assert transcript == library.words.transcript(long)
        assert transcript.sentences[0] is before[0] or transcript.sentences[-1] is before[-1]
        assert stored_as_if_made_anew(library, long)


def test_a_correction_in_talk_without_full_stops_moves_all_the_later_sentences(
    whisperer, library, tmp_path, monkeypatch
):
    monkeypatch.setitem(SCRIPTS, ANNA, "and so we went on down the long road to town")
    library.add(path := write(tmp_path / "long.wav", (ANNA, 200)), jobs=1)
    library.transcribe()
    transcript, sources = library.words.revised(long := recording(library, path))
    for word in transcript.words[5:45:10]:
        library.words.correct(long, word.start, word.end, "Stop. Go")
        transcript, sources = library.words.revised(long, transcript.sentences, sources)
        assert transcript == library.words.transcript(long) and stored_as_if_made_anew(library, long)


@pytest.mark.parametrize("most_read", [0, 1, 10_000])
def test_skimming_finds_what_the_index_does(library, long, monkeypatch, most_read):
    for name, value in {"COMMON": 0, "MOST_READ": most_read, "_AT_ONCE": 1}.items():
        monkeypatch.setattr(skimming, name, value)
    for typed in ("har", "ha", "the harbour", "“harb”", "harbour zoe", "“late” “it”", "北京", "arbour", "we", "?"):
        for wanted in (Filter(said=typed), Filter(text=typed), Filter(said=typed, classes=("speech",))):
            assert library.find(wanted, limit=1000) == library.find(wanted)
    assert library.find(Filter(said="harbour zoe"), limit=1)


@pytest.mark.parametrize("typed", ["no", "№ 5 здесь", "no 5 здесь"])
def test_skimming_finds_a_sign_that_stands_for_capitals(library, long, monkeypatch, typed):
    library.words.correct(long, 0, 2.5, "Дом № 5 здесь.")
    monkeypatch.setattr(skimming, "COMMON", 0)
    assert [hit.text for hit in library.find(Filter(said=typed), limit=1)] == ["Дом № 5 здесь."]


def test_the_first_of_the_surest_are_those_of_the_whole_list(library, long):
    turns = library.recordings.timeline(long)["speaker"]
    library.corrections.relabel([replace(turn, track="emotion") for turn in turns], "sad")
    library.marks.star(long, 150, 180)
    for wanted in (Filter(emotions=("sad",)), Filter(emotions=("sad",), starred=True)):
        assert len(every := library.find(wanted)) > 3
        assert all(library.find(wanted, limit=limit) == every[:limit] for limit in (1, 2, 3, 100))


def test_a_common_last_word_is_checked_in_the_sentences_that_the_index_gives(library, long, monkeypatch):
    words = [word.text for word in library.words.transcript(long).words[:60]]
    typed = [" ".join(words[at : at + count])[:cut] for at in range(56) for count, cut in ((2, -1), (4, None))]
    typed += ["harbour diesel", "? the", "the ?", "“late” it"]
    by_index = [library.find(Filter(said=one)) for one in typed]
    monkeypatch.setattr(skimming, "is_common", lambda store, phrases: '"' not in phrases[0])
    assert [library.find(Filter(said=one)) for one in typed] == by_index and sum(map(bool, by_index)) > 60

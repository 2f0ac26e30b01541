"""Subtitles beside a recording as its words."""

import os
import random
import shutil
from itertools import pairwise

import pytest

from organizer.engine.words.word import text_of
from organizer.library import ExportError, Filter
from organizer.library.readers.subtitles import Cue
from organizer.library.words.placing import placed
from tests.library import tones
from tests.library.recorder import subtitle
from tests.library.views import recording, said, stored

CUES = (0.2, 3.8, "We reached the lighthouse."), (4.1, 6.9, "Xanadu bribed Ozymandias."), (7.1, 8.9, "Good night.")
ALL = " ".join(text for *_, text in CUES)


@pytest.fixture
def one(talks):
    return talks / "one.wav"


def words(library, path):
    return text_of(library.words.transcript(recording(library, path)).words)


def rescan(library):
    library.folders.rescan()
    return library.importer().run()


@pytest.mark.parametrize("name", ["one.srt", "ONE.de.SRT", "one.wav.en-US.vtt"])
@pytest.mark.parametrize("alone", [False, True])
def test_they_become_the_words(library, one, name, alone):
    subtitle(one.with_name(name), *CUES)
    assert library.add(one if alone else one.parent) == []
    transcript = library.words.transcript(recording(library, one))
    assert transcript.complete and transcript.subtitles.name == name and text_of(transcript.words) == ALL
    assert transcript.language == {"ONE.de.SRT": "de", "one.srt": None}.get(name, "en")
    [hit], bert = library.find(Filter(said="bribed")), library.recordings.at(one).speakers[1].person
    assert (hit.start, hit.end, hit.person) == (4.1, 6.9, bert) and library.coverage().transcribed == 1


def test_they_are_followed_as_they_come_change_move_and_go(library, one):
    library.add(one.parent)
    path = subtitle(one.with_suffix(".srt"), *CUES)
    rescan(library)
    library.words.correct(recording(library, one), 7, 9, "Good evening.")
    subtitle(path, (0.2, 3.8, "We passed the old lighthouse."), *CUES[1:])
    rescan(library)
    now = "We passed the old lighthouse. Xanadu bribed Ozymandias. Good evening."
    assert words(library, one) == now and not said(library, "reached")
    one, path = one.rename(one.with_stem("uno")), path.rename(path.with_stem("uno"))
    rescan(library)
    library.folders.analyse_again([one])
    rescan(library)
    assert words(library, one) == now and library.words.transcript(recording(library, one)).subtitles == path
    revision = library.revision()
    assert library.folders.rescan() == 0 and library.revision() == revision
    path.unlink()
    rescan(library)
    assert words(library, one) == "" and not said(library, "lighthouse") and library.coverage().transcribed == 0


def test_words_stay_while_their_drive_is_away(library, one):
    subtitle(one.with_suffix(".srt"), *CUES)
    library.add(one.parent)
    one.parent.rename(one.parent.with_name("away"))
    rescan(library)
    library.words.set_language(one, "en")
    assert words(library, one) == ALL


def test_each_goes_to_its_own_recording(library, one):
    other = tones.write(one.with_name("one.de.wav"), (tones.CARA, 4))
    subtitle(one.with_name("one.de.srt"), CUES[0])
    stray = subtitle(one.with_name("three.srt"), CUES[0])
    assert [entry.path for entry in library.add(one, one.with_name("one.de.srt"), stray)] == [stray]
    assert (words(library, one), words(library, other)) == ("", CUES[0][2])


def test_the_language_that_is_set_chooses_among_several(library, one):
    for code, text in (("de", "Guten Tag."), ("en", "Good day."), ("fr", "Bonjour.")):
        subtitle(one.with_name(f"one.{code}.vtt"), (1, 2, text))
    library.add(one.parent)
    assert words(library, one) == "Good day."
    library.words.set_language(one.parent, "de")
    assert said(library, "tag") == ["Guten Tag."]
    library.words.set_language(one, "it")
    assert words(library, one) == ""
    library.history.undo(), library.history.undo()
    assert words(library, one) == "Good day."


def test_a_bad_one_is_named_and_changes_nothing(library, one):
    path = one.with_suffix(".srt")
    path.write_text("1\n00:00:01,000 --> soon\nHello\n")
    [problem] = library.add(one.parent)
    assert problem.path == path and "line 2" in problem.problem
    [entry] = library.show(Filter(problems=True))
    assert entry.state == "ready" and "one.srt cannot be read at line 2" in entry.warnings[0]
    subtitle(path, *CUES)
    assert not rescan(library).problems and not library.recordings.at(one).warnings
    subtitle(path, (3601, 3602, "From a timeline that starts at one hour."))
    assert "starts at 1:00:01" in rescan(library).problems[0].problem and words(library, one) == ALL
    assert not rescan(library).problems


def test_times_past_the_end(library, one):
    subtitle(one.with_suffix(".srt"), (8, 14, "Cut short, but whole."), (15, 16, "Never heard."))
    assert library.add(one) == []
    spoken = library.words.transcript(recording(library, one)).words
    assert text_of(spoken) == "Cut short, but whole." and spoken[-1].end == 10
    assert "goes on after the recording ends" in library.recordings.at(one).warnings[0]


def test_a_model_replaces_them_only_when_asked_for_by_name(library, whisperer, one):
    subtitle(one.with_suffix(".srt"), *CUES)
    library.add(one.parent)
    assert library.transcribe().recordings == 1
    library.transcribe(one), library.transcribe(one.parent, model="tiny")
    assert words(library, one) == ALL and recording(library, one) not in {key for key, *_ in whisperer.heard}
    library.transcribe(one, model="base")
    rescan(library)
    assert words(library, one).startswith("We sailed") and not said(library, "lighthouse")
    library.words.use_subtitles(recording(library, one))
    assert words(library, one) == ALL and said(library, "lighthouse")


def test_they_lie_over_a_transcript_which_comes_back(library, whisperer, one):
    library.add(one), library.transcribe()
    before, path = words(library, one), subtitle(one.with_suffix(".srt"), CUES[0])
    rescan(library)
    assert words(library, one).startswith(CUES[0][2]) and words(library, one).endswith(before[-30:])
    path.unlink()
    rescan(library)
    assert words(library, one) == before


@pytest.mark.parametrize("wanted", [{}, {"classes": ("speech",)}, {"genders": ("female",)}, {"sounds": ("bell",)}])
def test_exported_labels_are_not_words(library, one, wanted):
    library.add(one)
    library.corrections.label(recording(library, one), "sound", 1, 2, "bell")
    library.corrections.confirm(library.find(Filter(genders=("female",))))
    library.export(library.find(Filter(**wanted)), one.with_suffix(".vtt"))
    assert not rescan(library).problems and words(library, one) == ""
    assert [sidecar.state for sidecar in library.words.sidecars(recording(library, one))] == ["exported"]


@pytest.mark.parametrize("form", ["srt", "captions"])
def test_an_exported_transcript_does_not_replace_itself(library, open_library, whisperer, one, form):
    library.add(one), library.transcribe()
    before = library.words.transcript(recording(library, one))
    library.export(library.find(Filter()), one.with_suffix(".srt" if form == "srt" else ".vtt"), form)
    rescan(library)
    assert library.words.transcript(recording(library, one)) == before
    (other := open_library("other")).add(one)
    assert words(other, one) == text_of(before.words)


def test_an_export_does_not_replace_the_subtitles_that_it_is_from(library, one):
    path = subtitle(one.with_name("one.en.vtt"), *CUES)
    library.add(one)
    library.export(library.find(Filter(said="good night")), one.with_suffix(".srt"))
    rescan(library)
    assert words(library, one) == ALL and library.words.transcript(recording(library, one)).subtitles == path


def test_an_export_with_another_name_in_it_does_not_become_the_words(library, story, one):
    bert, before = library.people.named("Bert")[0].id, words(library, one)
    library.people.rename(bert, "Zoë"), library.people.set_alias(bert, "Someone")
    [path] = library.export(library.find(Filter(folders=(one,))), one.with_suffix(".srt"))
    rescan(library)
    assert "Someone was waiting" in path.read_text() and words(library, one) == before


@pytest.mark.parametrize("source", ["model", "subtitles"])
@pytest.mark.parametrize("located", [False, True])
def test_an_old_export_does_not_become_the_words_when_its_folder_moves(library, whisperer, talks, one, source, located):
    if source == "subtitles":
        subtitle(one.with_name("one.en.vtt"), *CUES)
    library.add(talks), library.transcribe()
    library.export(library.find(Filter(folders=(one,))), one.with_suffix(".srt"))
    rescan(library)
    library.words.correct(number := recording(library, one), 0, 0.5, "They")
    moved = talks.rename(talks.with_name("moved"))
    library.folders.locate(talks, moved) if located else library.add(moved)
    assert library.words.transcript(number).subtitles == (moved / "one.en.vtt" if source == "subtitles" else None)


def test_an_export_never_overwrites_the_subtitles_in_use(library, one):
    before = subtitle(path := one.with_suffix(".srt"), *CUES).read_bytes()
    library.add(one)
    with pytest.raises(ExportError, match="never overwritten"):
        library.export(library.find(Filter(said="good night")), path, overwrite=True)
    assert path.read_bytes() == before


def test_a_forgotten_persons_words_never_come_back(library, one):
    def has_traces():
        return any(word in stored(library).lower() for word in (b"xanadu", b"ozymandias"))

    path = subtitle(one.with_suffix(".srt"), *CUES)
    library.add(one.parent)
    assert has_traces()
    library.searches.save("bribes", Filter(text="xanadu bribed"))
    library.people.forget(library.recordings.at(one).speakers[1].person)
    assert words(library, one) == "We reached the lighthouse. Good night." and not has_traces()
    subtitle(path, (0.2, 5.5, "We reached the lighthouse. Xanadu bribed"), (5.5, 7.4, "poor Ozymandias."), CUES[2])
    rescan(library)
    assert words(library, one).startswith("We reached") and not has_traces()
    subtitle(path, *CUES)
    library.folders.remove(one.parent)
    shutil.copy(path, one.with_name("copy.srt")), shutil.copy(one, one.with_name("copy.wav"))
    library.add(one.parent)
    assert words(library, one).endswith("Good night.") and not has_traces()
    for copy in one.parent.glob("copy.*"):
        copy.unlink()
    os.utime(path, (1e9, 1e9))
    tones.cut(one, (2.5, 10))
    rescan(library)
    assert recording(library, one) and not has_traces()


def test_cues_in_a_forgotten_persons_name_go_wherever_they_lie(library, one):
    cues = [(0, 2, "<v Anna>Well?"), (2, 2.5, "<v Bert>Xanadu."), (4, 7, "<v Bert>Yes."), (7, 9, "<v Anna>Oh.")]
    path = subtitle(one.with_suffix(".vtt"), *cues)
    library.add(one)
    library.people.forget(library.recordings.at(one).speakers[1].person)
    assert words(library, one) == "Well? Oh."
    library.add(subtitle(path, *cues[:3]))
    assert words(library, one) == "Well?"


@pytest.mark.parametrize("seed", range(20))
def test_every_word_gets_a_time_of_its_own_in_order(seed):
    chance, cues = random.Random(seed), []
    for start in sorted(chance.choice([0, 1, chance.uniform(0, 20)]) for _ in range(12)):
        text = " ".join(chance.choices(["a", "longer", "北京。"], k=chance.randint(1, 9)))
        stamps = tuple((chance.randrange(30), chance.uniform(0, 25)) for _ in range(2))
        cues.append(Cue(start, start + chance.choice([0, 0.001, 3]), text, "", stamps))
    found = list(placed(cues, 100))
    spoken = [word for cue in found for word in cue.words]
    assert text_of(spoken).replace(" ", "") == "".join(cue.text for cue in cues).replace(" ", "")
    assert all(one.start < one.end <= following.start for one, following in pairwise(spoken))
    assert all(cue.start <= word.start + 0.001 and word.end <= cue.end for cue in found for word in cue.words)

"""Nothing that is off the record leaves the library."""

import shutil

import numpy as np
import pytest
import soundfile
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from organizer.engine.timeline import Segment, crop, total
from organizer.library import FORMATS, BadRequest, ExportError, Filter, Span, left_out
from tests.library import tones
from tests.library.reading_back import ITEMS, contents, pitches, rows, tags_of
from tests.library.recorder import append, slate, subtitle, with_bext
from tests.library.tones import ANNA, BERT, CARA, DIRK, MUSIC
from tests.library.views import stored


def withheld(library, path):
    found = library.privacy.withheld(library.recordings.at(path).recording)
    return [(one.cause, round(one.start, 1), round(one.end, 1)) for one in found]


def people_in(library, path):
    return {one.person for one in library.recordings.at(path).speakers}


@pytest.fixture
def bert(library, story):
    return library.people.named("Bert")[0].id


@pytest.mark.parametrize("how", ["span", "person", "recording"])
def test_no_format_holds_it_as_sound_words_or_name(library, story, bert, tmp_path, how):
    library.marks.note(story[0], "Quixote is the source", 4, 5)
    library.collections.note(library.collections.quotes("Harbour")[1].id, "Quixote again")
    library.corrections.label(story[0], "sound", 4.5, 5.5, "Zanzibar bell")
    library.people.set_private(bert) if how == "person" else library.privacy.set(story[0], *(4, 7) * (how == "span"))
    selections = Filter(), Filter(collection="Harbour"), Filter(classes=("speech",)), Filter(genders=("female", "male"))
    for number, wanted in enumerate(selections):
        for format, kind in FORMATS.items():
            if format == "rttm" and wanted.classes:
                continue
            asked = {"notes": True, "words": True, "emotion": True, "handles": 2 * kind.running}
            written = library.export(
                library.find(wanted), tmp_path / f"{format}{number}" / f"a{kind.suffix}", format, **asked
            )
            assert {one.cause for one in written.left_out} == {how}
            text = " ".join(contents(file) for file in written if file.suffix not in (".wav", ".flac", ".mp3", ".m4a"))
            assert not any(secret in text for secret in ("Bert", "Zanzibar", "Quixote", "Secretly")), format
            assert "Cara" in text or kind.audio or wanted.classes, format
            audio = {written[0]} if kind.audio else set()
            if format == "rpp":
                audio = {file for file, *_ in ITEMS["rpp"](written[0])}
            assert BERT not in {one for file in audio for one in pitches(file)}


def test_a_whole_recording_is_silenced_and_a_moment_is_cut(library, story, talks, tmp_path):
    library.privacy.set(story[0], 1, 2.5)
    original, rate = soundfile.read(talks / "one.wav")
    [whole] = library.find(Filter(recordings=story[:1]))
    for written in (
        library.export([whole], tmp_path / "whole.wav"),
        library.cut_for_dragging([whole]),
        library.files_for_dragging([whole]),
    ):
        samples, _ = soundfile.read(written[0])
        assert not samples[rate : int(2.5 * rate)].any() and len(samples) == len(original)
        assert np.array_equal(samples[: rate - 80], original[: rate - 80])
        assert np.array_equal(samples[int(2.5 * rate) + 80 :], original[int(2.5 * rate) + 80 :])
        assert left_out(written.left_out) == ["one.wav, 0:01 to 0:02: a private span"]
    _, sources = library.export([whole.between(0.0, 4.0)], tmp_path / "part.wav", handles=1, words=True)
    assert [(row["at"], row["start"], row["end"], row["text"]) for row in rows(sources)] == [
        ("0.0", "0.0", "1.0", "We sailed"),
        ("1.0", "2.5", "4.0", "Zoë was waiting."),
    ]
    assert library.files_for_dragging(library.find(Filter(recordings=story[1:]))) == [talks / "later/two.wav"]
    with pytest.raises(ExportError, match="off the record"):
        library.export([whole.between(1.2, 2)], tmp_path / "none.wav", handles=1)
    assert not (tmp_path / "none.wav").exists()


@pytest.mark.parametrize("suffix", ITEMS)
def test_a_project_gets_a_copy_in_which_times_hold(library, story, talks, tmp_path, suffix):
    library.privacy.set(story[0], 4, 7)
    project, copy = library.export(library.collections.quotes("Harbour"), tmp_path / f"out/story.{suffix}", handles=2)
    assert ITEMS[suffix](project) == [(talks / "later/two.wav", 5.5, 0, 4.5), (copy, 0, 4.5, 4)]
    assert copy == tmp_path / "out/story media/one.wav" and soundfile.info(copy).duration == 10
    assert pitches(copy) == {ANNA, 0}


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 18), st.integers(1, 6), st.booleans()), max_size=5))
def test_spans_go_on_and_off_like_paint(library, story, changes):
    library.privacy.set(story[0], private=False)
    cells = np.zeros(20, bool)
    for first, length, private in changes:
        library.privacy.set(story[0], first / 2, (first + length) / 2, private)
        cells[first : first + length] = private
    found = library.privacy.withheld(story[0])
    assert [total(crop(found, [Segment(at / 2, at / 2 + 0.5)])) for at in range(20)] == list(cells / 2)


@pytest.fixture
def copies(library, tmp_path):
    """The second lacks the first 3 s."""
    first = tones.write(tmp_path / "in/a.wav", (ANNA, 9), (BERT, 6), (MUSIC, 4), (ANNA, 8))
    second = tones.cut(first, (3, 27), to=tmp_path / "in/b.flac")
    library.add(first.parent)
    return first, second


def test_duplicates_are_covered_at_their_offset_and_stay_so(library, copies):
    library.privacy.set(library.recordings.at(copies[0]).recording, 9, 15)
    [(cause, start, end)] = withheld(library, copies[1])
    assert cause == "duplicate" and 5.7 < start < 6 and 12 < end < 12.3
    library.folders.remove(copies[0])
    assert withheld(library, copies[1]) == [("span", start, end)]


def test_a_copy_of_a_private_recording_is_private(library, copies, tmp_path):
    library.privacy.set_path(copies[0])
    with pytest.raises(ExportError, match="off the record"):
        library.export(library.find(Filter(folders=(copies[1],))), tmp_path / "a.wav")


def test_it_follows_its_audio_through_an_edit(library, tmp_path):
    library.add(file := tones.write(tmp_path / "in/a.wav", (ANNA, 9), (BERT, 8), (MUSIC, 4), (ANNA, 8)))
    library.privacy.set(library.recordings.at(file).recording, 9, 17)
    tones.cut(file, (13, 29), (2, 13))
    library.add(file)
    assert pitches(library.export(library.find(Filter()), tmp_path / "out.wav")[0]) >= {ANNA, MUSIC}
    assert BERT not in pitches(tmp_path / "out.wav")
    tones.write(file, (CARA, 9), seed=3)
    library.add(file)
    assert withheld(library, file) == [("recording", 0, 9)]
    library.privacy.set_path(file, False)
    assert withheld(library, file) == []


def test_a_folder_is_private_with_all_that_comes_into_it_wherever_that_goes(library, talks, tmp_path):
    library.privacy.set_path(talks / "later")
    library.add(talks)
    assert withheld(library, talks / "one.wav") == []
    with pytest.raises(BadRequest, match="all of which is off the record"):
        library.privacy.set_path(talks / "later/two.wav", False)
    (talks / "later").rename(talks / "source")
    tones.write(talks / "source/a new one.wav", (DIRK, 4))
    library.add(talks)
    assert library.privacy.folders() == [talks / "source"]
    assert withheld(library, talks / "source/a new one.wav") == [("recording", 0, 4)]
    shutil.move(talks / "source/two.wav", talks)
    library.add(talks)
    assert withheld(library, talks / "two.wav") == [("recording", 0, 10)]
    library.privacy.set_path(talks / "source", False)
    assert library.recordings.ids(Filter(private=True)) == []
    library.history.undo()
    assert len(library.recordings.ids(Filter(private=True))) == 2


def test_a_file_that_is_not_analysed_does_not_slip_out(library, talks):
    library.privacy.set_path(talks)
    with pytest.raises(ExportError, match="not analysed, and so may be private"):
        library.files_for_dragging([Span(0, float("inf"), path=talks / "one.wav")])


@pytest.mark.parametrize("first", [True, False])
def test_private_voices_are_linked_to_each_other_and_to_no_one_outside(library, talks, first):
    tones.write(talks / "later/three.wav", (ANNA, 6), seed=1)
    steps = [lambda: library.privacy.set_path(talks / "later"), lambda: library.add(talks)]
    for step in steps[:: 1 if first else -1]:
        step()
    inside = people_in(library, talks / "later/three.wav")
    assert inside < people_in(library, talks / "later/two.wav") and not inside & people_in(library, talks / "one.wav")
    library.add(later := tones.write(talks / "four.wav", (ANNA, 5), (CARA, 5), seed=2))
    assert people_in(library, later) & people_in(library, talks / "one.wav")
    assert not people_in(library, later) & people_in(library, talks / "later/two.wav")
    assert library.suggestions.all() == []


def test_undo_brings_the_links_back(library, talks):
    library.add(talks)
    before = people_in(library, talks / "one.wav")
    library.privacy.set_path(talks / "one.wav")
    assert not people_in(library, talks / "one.wav") & people_in(library, talks / "later/two.wav")
    library.history.undo()
    assert people_in(library, talks / "one.wav") == before and withheld(library, talks / "one.wav") == []


def test_a_voice_that_may_be_theirs_and_overlap_are_withheld_until_reviewed(library, tmp_path):
    secret = tones.write(tmp_path / "secret.wav", (BERT, 6))
    library.privacy.set_path(secret)
    library.add(secret, public := tones.write(tmp_path / "public.wav", (ANNA, 8), (BERT, 4), (CARA, 8)))
    recording, [source] = library.recordings.at(public).recording, people_in(library, secret)
    library.corrections.label(
        recording, "speaker", 15, 16, library.recordings.timeline(recording)["speaker"][0].person, also=True
    )
    assert withheld(library, public) == []
    library.people.set_private(source)
    voice, overlap = library.privacy.withheld(recording)
    assert withheld(library, public) == [("doubt", 7.8, 12.2), ("doubt", 14.8, 16.2)]
    library.privacy.review(recording, [voice, overlap], theirs=[voice])
    assert withheld(library, public) == [("span", 7.8, 12.2)]
    library.history.undo()
    assert library.privacy.withheld(recording) == [voice, overlap]


def test_a_private_person_stays_so_through_a_merge_and_when_forgotten(library, bert, talks):
    library.people.set_private(bert)
    cara = library.people.merge([library.people.named("Cara")[0].id, bert])
    assert library.people.get(cara).private
    library.people.forget(cara)
    assert withheld(library, talks / "one.wav") == [("span", 3.8, 7.2)]


def test_the_name_of_a_private_person_is_withheld_where_others_say_it(library, bert, story, tmp_path):
    library.people.rename(bert, "Zoe Marsh")
    library.people.set_private(bert)
    [name] = [one for one in library.privacy.withheld(story[0]) if one.cause == "name"]
    assert name.start < 2.55 and name.end > 2.95
    text = library.export(library.find(Filter()), tmp_path / "a.txt", "text")[0].read_text("utf-8")
    assert "Zoë" not in text and "waiting" in text


def test_another_name_stands_for_theirs_everywhere(whisperer, library, tmp_path):
    file = with_bext(tones.write(tmp_path / "in/zoe_marsh 2.wav", (ANNA, 5)), "With Zoë".encode("cp1252"), 7)
    library.add(file)
    library.transcribe()
    [person] = people_in(library, file)
    library.people.rename(person, "Zoë Marsh")
    library.people.set_alias(person, "A nurse")
    library.marks.note(library.recordings.ids()[0], "MARSH rang back")
    for format, kind in FORMATS.items():
        for number, wanted in enumerate([Filter(), Filter(people=(person,)), Filter(said="waiting")]):
            if format != "rttm" or not wanted.said:
                target, spans = tmp_path / f"{format}{number}" / f"a{kind.suffix}", library.find(wanted)
                text = " ".join(map(contents, library.export(spans, target, format, notes=True, words=True))).lower()
                assert "marsh" not in text and "zoë" not in text, format
                assert kind.audio or "nurse" in text, format
    [clip] = library.cut_for_dragging(library.find(Filter(people=(person,))))
    assert clip.name == "A nurse 2 0.00 A nurse.wav" and "comment" not in tags_of(clip)
    assert library.privacy.redact("Zoë Marsh and the marshal") == "A nurse and the marshal"


def test_the_edits_file_keeps_everything_with_the_flags(library, open_library, bert, story, talks, tmp_path):
    library.privacy.set(story[0], 1, 2)
    library.privacy.set_path(talks / "later")
    library.people.set_private(bert)
    library.people.set_alias(bert, "A clerk")
    library.export_edits(tmp_path / "edits.json")
    other = open_library("other")
    other.import_edits(tmp_path / "edits.json")
    other.add(elsewhere := shutil.copytree(talks, tmp_path / "elsewhere"))
    for name in ("one.wav", "later/two.wav"):
        assert withheld(other, elsewhere / name) == withheld(library, talks / name) != []
    assert other.people.named("Bert")[0].alias == "A clerk"


def exported_pitches(library, path, tmp_path):
    return pitches(library.export(library.find(Filter(folders=(path,))), tmp_path / "out.wav", overwrite=True)[0])


@pytest.mark.parametrize("correction", ["count", "class", "removal"])
def test_a_correction_that_gives_their_turn_to_no_one_does_not_free_it(
    library, bert, story, talks, tmp_path, correction
):
    library.people.set_private(bert)
    if correction == "count":
        library.corrections.set_speaker_count(story[0], 1)
    elif correction == "class":
        library.corrections.label(story[0], "class", 4, 7, "music")
    else:
        library.corrections.remove(library.find(Filter(people=(bert,))))
    assert BERT not in exported_pitches(library, talks / "one.wav", tmp_path)


def test_a_folder_that_undo_makes_private_again_covers_what_came_meanwhile(library, talks):
    library.add(talks)
    library.privacy.set_path(talks)
    library.privacy.set_path(talks, False)
    library.add(new := tones.write(talks / "new.wav", (ANNA, 4), seed=5))
    library.history.undo()
    assert withheld(library, new) == [("recording", 0, 4)]


def test_putting_one_thing_back_leaves_the_others(library, story, talks):
    library.privacy.set(story[0], 1, 2)
    library.privacy.set_path(talks / "later")
    for path in (talks / "one.wav", talks):
        library.privacy.set_path(path)
        library.privacy.set_path(path, False)
    assert withheld(library, talks / "one.wav") == [("span", 1, 2)] and library.privacy.folders() == [talks / "later"]


def test_an_empty_private_folder_is_known_when_it_is_renamed(library, tmp_path):
    (folder := tmp_path / "inbox").mkdir()
    library.privacy.set_path(folder)
    library.add(file := tones.write(folder.rename(tmp_path / "source") / "a.wav", (ANNA, 4)))
    assert withheld(library, file) == [("recording", 0, 4)]


def test_a_cut_quote_does_not_name_who_was_cut_and_shows_the_cut(library, story, tmp_path):
    library.collections.add("Long", story[0], 2, 9)
    library.collections.add("Whole", story[0])
    library.corrections.label(story[0], "sound", 3.4, 6, "admits it")
    library.privacy.set(story[0], 4.02, 7)
    _, sources = library.export(library.collections.quotes("Long"), tmp_path / "a.wav")
    assert [row["label"] for row in rows(sources)] == ["Anna", "Anna"]
    assert "waiting. […] home." in contents(library.export(library.collections.quotes("Whole"), tmp_path / "a.docx")[0])
    labels = contents(library.export(library.find(Filter(recordings=story[:1])), tmp_path / "a.txt")[0])
    assert "Bert" not in labels and "admits" not in labels


def test_namesakes_and_former_names_are_withheld(library, bert, talks):
    library.people.rename(bert, "Bert Marsh")
    library.people.set_private(bert)
    library.people.rename(library.people.named("Cara")[0].id, "Bert Marsh (phone)")
    assert withheld(library, talks / "later/two.wav") == [("doubt", 6.8, 10)]
    library.people.rename(bert, "Witness")
    for text in ("InterviewBertMarsh.wav", "callWithBert", "MarshB", "Berts", "bert_marsh2", "the witness"):
        assert "[withheld]" in library.privacy.redact(text), text
    assert library.privacy.redact("Albert in the marshes") == "Albert in the marshes"


def test_forgetting_keeps_their_spoken_name_withheld(library, bert, talks):
    library.people.rename(bert, "Zoë")
    library.people.set_private(bert)
    before = [times for _, *times in withheld(library, talks / "later/two.wav")]
    library.people.forget(bert)
    assert [times for _, *times in withheld(library, talks / "later/two.wav")] == before != []


@pytest.mark.parametrize("change", ["edit", "remove both"])
def test_a_copy_keeps_what_it_owes_to_its_duplicate(library, copies, tmp_path, change):
    library.privacy.set(library.recordings.at(copies[0]).recording, 9, 15)
    tones.cut(copies[1], (0, 2), (4, 14), (16, 24)) if change == "edit" else library.folders.remove(copies[0].parent)
    library.add(copies[1])
    assert BERT not in exported_pitches(library, copies[1], tmp_path)


def test_doubt_and_its_review_hold_in_duplicates(library, copies):
    first, second = (library.recordings.at(file).recording for file in copies)
    library.corrections.label(first, "speaker", 21, 22, "Cara", also=True)
    library.people.set_private(library.recordings.timeline(first)["speaker"][1].person)
    assert {("doubt", 17.7, 19.2), ("doubt", 17.8, 19.2)} & set(withheld(library, copies[1]))
    library.privacy.review(second)
    assert [cause for cause, *_ in withheld(library, copies[0]) if cause == "doubt"] == []


def test_new_audio_is_private_though_a_backup_holds_the_old(library, story, talks):
    library.privacy.set(story[0], 4, 7)
    shutil.copy(talks / "one.wav", talks / "backup.wav")
    tones.write(talks / "one.wav", (BERT, 5), seed=9)
    library.add(talks)
    assert withheld(library, talks / "one.wav") == [("recording", 0, 5)]


def test_renumbered_files_keep_their_own_flags(library, story, talks):
    library.privacy.set(story[0], 4, 7)
    (talks / "one.wav").rename(talks / "three.wav")
    (talks / "later/two.wav").rename(talks / "one.wav")
    library.add(talks)
    assert (withheld(library, talks / "three.wav"), withheld(library, talks / "one.wav")) == ([("span", 4, 7)], [])


def test_undo_after_an_edit_of_the_file_makes_the_new_audio_private(library, story, talks, tmp_path):
    library.privacy.set(story[0], 4, 7)
    library.privacy.set(story[0], 4, 7, False)
    library.add(tones.cut(talks / "one.wav", (2, 10)))
    library.history.undo()
    assert exported_pitches(library, talks / "one.wav", tmp_path) == {ANNA, 0}


def test_words_from_subtitles_go_with_room_to_spare(library, talks, tmp_path):
    subtitle(talks / "one.srt", (0.2, 3.8, "We reached the lighthouse."), (4.1, 6.9, "Xanadu bribed Ozymandias."))
    library.add(talks / "one.wav")
    library.privacy.set(library.recordings.ids()[0], 5.2, 7)
    text = contents(library.export(library.find(Filter()), tmp_path / "a.srt")[0])
    assert "lighthouse" in text and "Xanadu" not in text


def test_a_file_whose_recorder_wrote_the_name_is_not_handed_over(library, tmp_path):
    tones.write(file := tmp_path / "in/take.wav", (ANNA, 4))
    append(file, slate("1", "2", "", "<TRACK_LIST><TRACK><NAME>Marsh</NAME></TRACK></TRACK_LIST>"))
    library.add(file)
    library.people.rename(person := library.people.all()[0].id, "Zoë Marsh")
    assert library.files_for_dragging(library.find(Filter())) == [file]
    library.people.set_alias(person, "A nurse")
    assert b"Marsh" not in library.files_for_dragging(library.find(Filter()))[0].read_bytes()


@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("labels", ["0 4 Host,4 7 Guest,7 9 Host", "0 5.5 Host,5.5 7 Guest,7 9 Host", "0 9 Host"])
def test_imported_labels_do_not_free_their_turns(library, talks, named, labels):
    library.add(path := talks / "one.wav")
    guest = library.recordings.at(path).speakers[1].person
    library.people.rename(guest, "Bert" if named else None), library.people.set_private(guest)
    before = withheld(library, path)
    path.with_suffix(".txt").write_text(labels.replace(" ", "\t").replace(",", "\n"))
    done = library.labels(path.with_suffix(".txt")).apply({"labels": "speaker"})
    assert done.speakers.get("Guest", guest) == guest
    assert BERT not in pitches(library.export(library.find(Filter()), talks.parent / "out.wav")[0])
    library.history.undo()
    assert withheld(library, path) == before


def test_an_older_edits_file_does_not_free_someone_who_was_renamed_since(library, bert, talks, tmp_path):
    library.export_edits(tmp_path / "edits.json")
    library.people.rename(bert, "Robert"), library.people.set_private(bert)
    before = withheld(library, talks / "one.wav")
    library.import_edits(tmp_path / "edits.json")
    assert withheld(library, talks / "one.wav") == before
    assert library.privacy.redact("Bert or Robert") == "[withheld] or [withheld]"


def test_an_edits_file_that_gives_their_turn_to_another_does_not_free_it(library, story, bert, talks, tmp_path):
    library.corrections.label(story[0], "speaker", 4, 7, "Anna", teach=False)
    library.export_edits(tmp_path / "edits.json")
    library.history.undo(), library.people.set_private(bert)
    library.import_edits(tmp_path / "edits.json")
    assert BERT not in pitches(library.export(library.find(Filter()), tmp_path / "out.wav")[0])


def test_every_name_of_those_who_are_merged_with_a_private_person_is_withheld(library, bert):
    library.people.set_private(bert)
    library.people.merge([bert, library.people.named("Cara")[0].id])
    assert library.privacy.redact("Cara") == "[withheld]"


def test_forgetting_reaches_their_alias_and_the_names_that_they_had(library, bert, talks):
    library.people.rename(bert, "Ozymandias"), library.people.set_alias(bert, "Deepthroat")
    library.people.rename(bert, "Xerxes")
    library.words.set_word_list(["Ozymandias"]), library.searches.save("Ozymandias", Filter(text="bribes"))
    (talks / "one.txt").write_text("1\t1\tOzymandias arrives\n")
    library.labels(talks / "one.txt").apply()
    library.people.forget(bert)
    assert not any(name in stored(library).lower() for name in (b"ozymandias", b"deepthroat", b"xerxes"))


@pytest.mark.parametrize("order", ["private first", "cut first"])
def test_subtitles_from_before_a_cut_give_no_private_words_away(library, talks, tmp_path, order):
    subtitle(talks / "one.srt", (0.2, 3.8, "We reached the lighthouse."), (4.1, 6.9, "Xanadu bribed Ozymandias."))
    library.add(path := talks / "one.wav")
    if order == "private first":
        library.privacy.set(library.recordings.ids()[0], 4, 7)
    library.add(tones.cut(path, (3, 10)))
    if order == "cut first":
        library.privacy.set(library.recordings.ids()[0], 1, 4)
    library.collections.add("Story", library.recordings.ids()[0], 4.5, 7)
    assert "Ozymandias" not in contents(library.export(library.collections.quotes("Story"), tmp_path / "a.rpp")[0])
    with pytest.raises(ExportError, match="before its audio was edited"):
        library.export(library.find(Filter()), tmp_path / "a.srt")
    subtitle(talks / "one.srt", (0, 0.8, "Lighthouse."), (1.1, 3.9, "Xanadu bribed Ozymandias."), (4.5, 5.9, "Bye."))
    library.add(path)
    text = contents(library.export(library.find(Filter()), tmp_path / "a.srt")[0])
    assert "Bye" in text and "Ozymandias" not in text

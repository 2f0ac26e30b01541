"""Importing Audacity's labels, TextGrids and RTTM, and mapping their speakers to people."""

import pytest
from praatio import textgrid

from organizer.library import BadRequest, Filter, LibraryError, UnknownRecording
from tests.library.recorder import subtitle
from tests.library.views import stored

TURNS = (0, 4.2, "Anna_Lee"), (4.2, 7, "SPEAKER_01"), (7, 9, "Anna_Lee")


@pytest.fixture
def one(library, talks):
    library.add(talks)
    return library.recordings.at(talks / "one.wav")


def rttm(path, **recordings):
    rows = ((name, *turn) for name, turns in recordings.items() for turn in turns)
    path.write_text("".join(f"SPEAKER {name} 1 {a} {b - a} <NA> <NA> {who} <NA> <NA>\n" for name, a, b, who in rows))
    return path


def audacity(path, *labels):
    path.write_text("".join(f"{start}\t{end}\t{text}\n" for start, end, text in labels))
    return path


def turns(library, entry):
    spans = library.recordings.timeline(entry.recording)["speaker"]
    return [(s.start, s.end, "" if s.label.startswith("Speaker") else s.label) for s in spans]


def markers(library, entry):
    return [(one.start, one.point or one.end, one.text) for one in library.recordings.markers(entry.recording)]


def test_rttm_names_people_in_several_recordings_in_one_step(library, one, tmp_path):
    before = library.recordings.timeline(one.recording), library.people.all(hidden=True)
    path = rttm(tmp_path / "all.rttm", one=TURNS, two=[(2, 7, "Anna_Lee"), (7, 12, "Cara"), (13, 14, "Cara")], x=TURNS)
    done = library.labels(path).apply()
    assert (len(done.recordings), done.labels, done.late, done.absent) == (2, 5, 1, ("x",))
    assert turns(library, one) == [(0, 4.2, "Anna Lee"), (4.2, 7, ""), (7, 9, "Anna Lee")]
    assert {person.name: person.recordings for person in library.people.all()} == {"Anna Lee": 2, "Cara": 1, None: 1}
    library.folders.analyse_again([one.path])
    library.importer().run()
    assert turns(library, one)[0] == (0, 4.2, "Anna Lee")
    assert library.history.undo() == "Import labels" and not library.history.next_undo()
    assert (library.recordings.timeline(one.recording), library.people.all(hidden=True)) == before


def test_the_user_says_who_is_who(library, one, tmp_path):
    anna, bert = (speaker.person for speaker in one.speakers)
    library.people.rename(anna, "Annie"), library.people.rename(bert, "Bert")
    file = library.labels(rttm(tmp_path / "other.rttm", whatever=TURNS), one.recording)
    assert file.plan().speakers == {"Anna Lee": anna, "SPEAKER 01": None}
    file.apply()
    assert turns(library, one) == [(0, 4.2, "Annie"), (4.2, 7, "Bert"), (7, 9, "Annie")]
    file.apply(speakers={"Anna_Lee": bert, "SPEAKER_01": "Dirk"})
    assert turns(library, one) == [(0, 4.2, "Bert"), (4.2, 7, "Dirk"), (7, 9, "Bert")]
    with pytest.raises(BadRequest, match="no speaker called nobody"):
        file.apply(speakers={"nobody": bert})


def test_a_second_file_replaces_the_turns_of_the_first(library, one, tmp_path):
    library.labels(rttm(tmp_path / "a.rttm", one=[(0, 9, "A")])).apply()
    library.labels(rttm(tmp_path / "b.rttm", one=TURNS)).apply()
    assert [turn[:2] for turn in turns(library, one)] == [turn[:2] for turn in TURNS]


def test_labels_of_one_speaker_leave_the_others_their_turns(library, one):
    path = audacity(one.path.with_name("one labels.txt"), (0, 4, "host"), (7, 9, "host"), (5, 6, "good bit"))
    library.labels(path).apply(speakers={"host": "Anna"})
    assert turns(library, one) == [(0, 4, "Anna"), (4, 7, ""), (7, 9, "Anna")]
    assert markers(library, one) == [(5, 6, "good bit")]


def test_audacity_labels_are_markers_unless_told(library, one):
    path = audacity(one.path.with_suffix(".txt"), (1, 1, "door"), (2, 3, "gull"), (10, 10, ""))
    assert library.add(path) == [] and len(library.show()) == 2
    assert markers(library, one) == [(1, True, "door"), (2, 3, "gull"), (9.997, True, "Label")]
    library.labels(path).apply({"labels": "sound"})
    assert [(hit.start, hit.end) for hit in library.find(Filter(sounds=("gull",)))] == [(2, 3)]
    library.imported.remove(one.recording, "one.txt")
    assert not markers(library, one) and not library.find(Filter(text="gull"))


def test_a_textgrids_tiers(library, one):
    grid = textgrid.Textgrid(0, 10)
    grid.addTier(textgrid.IntervalTier("Mary", [(0, 4, "we sailed"), (7, 9, "home")], 0, 10))
    grid.addTier(textgrid.IntervalTier("topics", [(0, 9, "sailing " * 50)], 0, 10))
    grid.addTier(textgrid.IntervalTier("phones", [(0, 0.1, "w")], 0, 10))
    grid.addTier(textgrid.PointTier("bells", [(3, "ding")], 0, 10))
    grid.save(path := one.path.with_suffix(".TextGrid"), "long_textgrid", True)
    assert [tier.use for tier in library.labels(path).plan().tiers] == ["marker", "marker", "skip", "marker"]
    library.labels(path).apply({"Mary": "person"})
    assert turns(library, one)[0] == (0, 4, "Mary") and [marker[0] for marker in markers(library, one)] == [0, 3]
    assert library.labels(path).plan().tiers[0].use == "person"


@pytest.mark.parametrize("suffix", [".txt", ".TextGrid", ".vtt", ".rttm"])
def test_this_programs_exports_come_back(library, open_library, one, tmp_path, suffix):
    library.people.rename(one.speakers[0].person, "Zoë Lee")
    library.corrections.label(one.recording, "sound", 1, 2, "bell")
    library.corrections.label(one.recording, "emotion", 4, 6, "sad")
    library.export(library.find(Filter(recordings=(one.recording,))), path := tmp_path / f"one{suffix}", emotion=True)
    (other := open_library("other")).add(one.path)
    other.labels(path).apply()

    def shown(library):
        timeline = library.recordings.timeline(library.recordings.at(one.path).recording)
        tracks = ["speaker"] if suffix == ".rttm" else timeline
        return [(track, s.start, s.end, s.label[:7]) for track in tracks for s in timeline[track]]

    assert shown(other) == shown(library)


def test_subtitles_name_their_speakers(library, one):
    cues = (0, 2, "<v Anna>Hello."), (2.1, 4, "<v Anna>Well?"), (4, 7, "<v Bert>Hm."), (7, 9, "<v Anna>Bye.")
    library.labels(subtitle(one.path.with_name("one.en.vtt"), *cues)).apply()
    assert turns(library, one) == [(0, 4, "Anna"), (4, 7, "Bert"), (7, 9, "Anna")]


def test_a_file_that_does_not_fit_changes_nothing(library, one, tmp_path):
    revision = library.revision()
    with pytest.raises(LibraryError, match=r"one\.txt cannot be read at line 2"):
        library.labels(audacity(tmp_path / "one.txt", (1, 2, "fine"), (3, "x", "bad")))
    with pytest.raises(LibraryError, match="after the recording ends"):
        library.labels(audacity(tmp_path / "one.txt", (11, 12, "late"))).apply()
    with pytest.raises(BadRequest, match="emotion track"):
        library.labels(audacity(tmp_path / "one.txt", (1, 2, "bored"))).apply({"labels": "emotion"})
    with pytest.raises(UnknownRecording):
        library.labels(audacity(tmp_path / "three.txt", (1, 2, "fine")))
    with pytest.raises(BadRequest, match="for other recordings: x, y"):
        library.labels(rttm(tmp_path / "a.rttm", x=TURNS, y=TURNS), one.recording)
    assert library.revision() == revision


def test_labels_go_into_the_edits_file(library, open_library, one, tmp_path):
    library.labels(rttm(tmp_path / "a.rttm", one=TURNS)).apply()
    library.add(audacity(tmp_path / "one.txt", (1, 1, "door"), (2, 3, "long " * 99)))
    library.export_edits(tmp_path / "edits.json")
    (other := open_library("other")).import_edits(tmp_path / "edits.json")
    other.add(one.path)
    assert turns(other, other.recordings.at(one.path)) == turns(library, one)
    assert markers(other, other.recordings.at(one.path)) == markers(library, one) != []


def test_a_forgotten_person_leaves_no_label_and_is_not_imported_again(library, one, tmp_path):
    speakers = rttm(tmp_path / "a.rttm", one=[(0, 4, "Anna"), (4, 7, "Quillon"), (7, 8, "Anna"), (8, 9, "Quillon")])
    notes = audacity(tmp_path / "one.txt", (5, 6, "admits Xanadu"), (1, 1, "about Quillon"), (2, 2, "door"))
    library.add(speakers, notes)
    library.corrections.label(one.recording, "speaker", 8, 9, "Anna", teach=False)
    library.people.forget(library.people.named("Quillon")[0].id)
    assert b"Quillon" not in stored(library) and b"Xanadu" not in stored(library)
    assert markers(library, one) == [(2, True, "door")]
    library.add(speakers, notes)
    assert not library.people.named("Quillon") and not library.find(Filter(text="xanadu"))

"""A correction teaches: the other turns are decided again around it, and stay guesses."""

import random

import pytest

from organizer.engine.timeline import by_label, crop, total
from organizer.library import Filter, Library
from tests.library.crosstalk import ANNA_AND_BERT, CARA_AND_BERT, family, interruptions
from tests.library.random_edits import SEEDS, check_rules, check_undo_and_redo, edit_at_random
from tests.library.tones import ANNA, BERT, CARA, DIRK, QUIET, Tones, write
from tests.library.views import analyse_again, everything, name, person_at, recording, spans, track

CARAS = [(3, 5), (9, 11), (15, 17)]


@pytest.fixture
def talk(learner, library, tmp_path):
    library.add(path := family(tmp_path / "talks" / "family.wav"), jobs=1)
    return path


def turn_at(library, path, time):
    return next(span for span in spans(library, path, "speaker") if span.start <= time < span.end)


def turns_of(library, path, label):
    return [(round(start), round(end)) for start, end, theirs in track(library, path) if theirs == label]


def teach(library, path, time=3, label="Cara", **options):
    return library.corrections.relabel(turn_at(library, path, time), label, **options)


def apart(library):
    return library.store.rows("SELECT DISTINCT person, other FROM apart")


def test_turns_like_the_corrected_one_follow_it_as_guesses_in_one_undo_step(library, open_library, talk):
    before = everything(library)
    moved = teach(library, talk)
    assert (moved.count, moved.seconds) == (2, 4)
    assert [(one.start, one.end, one.label, one.path) for one in moved.spans] == [
        (*at, "Cara", talk) for at in CARAS[1:]
    ]
    hers = library.find(Filter(people=(moved.spans[0].person,)))
    assert [(one.start, one.confirmed) for one in hers] == [(3, True), (9, False), (15, False)]
    check_rules(library)
    after = everything(library)
    library.close()
    again = open_library()
    assert again.history.undo() == "Relabel" and everything(again) == before and not again.history.next_undo()
    assert again.history.redo() and everything(again) == after


def test_each_correction_decides_again_from_all_that_were_given_and_from_nothing_that_moved(library, learner, talk):
    anna = name(library, talk, 0, "Anna")
    teach(library, talk)
    moved = teach(library, talk, 9, anna)
    assert learner.asked == [[(3, 5)], [(3, 5), (9, 11)]]
    assert [(one.start, one.label) for one in moved.spans] == [(15, "Anna")]
    assert turns_of(library, talk, "Cara") == [(3, 5)]


def test_only_the_span_is_corrected_on_request_and_no_move_overrules_that(library, learner, talk):
    assert not teach(library, talk, 9, "Edith", teach=False).count and not learner.asked
    assert [one.start for one in teach(library, talk).spans] == [15]
    assert learner.asked == [[(3, 5)]] and turns_of(library, talk, "Edith") == [(9, 11)]


def test_a_correction_is_confined_afterwards(library, talk):
    teach(library, talk)
    assert library.corrections.confine([turn_at(library, talk, 3)]).count == 2
    assert turns_of(library, talk, "Cara") == [(3, 5)]
    assert library.history.undo() and turns_of(library, talk, "Cara") == CARAS


def test_agreeing_with_the_analysis_moves_nothing_and_agreeing_with_a_move_confirms_it(library, learner, talk):
    assert not library.corrections.confirm([turn_at(library, talk, 0)]).count and not learner.asked
    teach(library, talk)
    library.corrections.confirm([turn_at(library, talk, 9)])
    assert learner.asked[-1] == [(0, 2), (3, 5), (9, 11)] and turn_at(library, talk, 9).confirmed


def test_other_edits_leave_the_moves_alone_and_do_not_ask_again(library, learner, talk):
    teach(library, talk)
    name(library, talk, 0, "Anna"), name(library, talk, 18, "Bert"), name(library, talk, 9, "Cara")
    library.corrections.label(recording(library, talk), "class", 0, 1, "music")
    assert not library.corrections.resize(turn_at(library, talk, 18), 18, 19).count
    assert len(learner.asked) == 1 and not turn_at(library, talk, 9).confirmed
    assert not library.corrections.split(turn_at(library, talk, 3), 4).count
    assert turns_of(library, talk, "Cara") == [(3, 4), (4, 5), *CARAS[1:]]
    assert not library.store.rows("SELECT * FROM claims WHERE person = ?", [person_at(library, talk, 9)])


def test_removing_the_example_says_what_goes_back(library, talk):
    teach(library, talk)
    assert library.corrections.remove(turn_at(library, talk, 3)).count == 2 and not turns_of(library, talk, "Cara")


def test_nothing_is_decided_under_the_write_lock(library, learner, talk):
    writing = []
    learner.watch.append(lambda: writing.append(library.store.is_writing))
    with library.history.together("Two"):
        teach(library, talk)
        teach(library, talk, 18, "Bert")
        library.corrections.label(recording(library, talk), "emotion", 0, 1, "sad")
        library.catch_up()
    assert turns_of(library, talk, "Cara") == CARAS
    library.folders.analyse_again([talk])
    library.importer(1).run()
    library.people.forget(person_at(library, talk, 18))
    assert writing and not any(writing) and turns_of(library, talk, "Cara") == CARAS
    assert not library.store.rows("SELECT * FROM jobs")


@pytest.mark.parametrize("named_first", [True, False])
def test_a_third_speaker_who_was_confirmed_earlier_keeps_their_turns(library, learner, talk, monkeypatch, named_first):
    pitch = type(learner)._pitch
    monkeypatch.setattr(type(learner), "_pitch", lambda *a: CARA if a[2][0].start == 18 else pitch(*a))
    bert = person_at(library, talk, 18)
    if named_first:
        library.people.rename(bert, "Bert")
    teach(library, talk)
    assert turn_at(library, talk, 18).label == ("Bert" if named_first else "Cara")


def test_naming_a_third_speaker_afterwards_takes_nothing_back(library, learner, tmp_path, monkeypatch):
    pitch = type(learner)._pitch
    library.add(path := write(tmp_path / "a.wav", (ANNA, 2), (DIRK, 2), (CARA, 2), (QUIET, 1), (BERT, 2)))
    monkeypatch.setattr(type(learner), "_pitch", lambda *a: CARA if pitch(*a) == DIRK else pitch(*a))
    teach(library, path, 5)
    name(library, path, 8, "Bert")
    assert turns_of(library, path, "Cara") == [(2, 4), (4, 6)]


def test_moves_follow_a_merge_and_a_split(library, talk):
    library.add(other := write(talk.with_name("dirk.wav"), (DIRK, 3)))
    teach(library, talk)
    kept = library.people.merge([name(library, other, 1, "Dirk"), person_at(library, talk, 3)])
    assert turns_of(library, talk, "Dirk") == CARAS
    library.people.rename(library.people.split(kept, [recording(library, talk)]), "Edith")
    assert turns_of(library, talk, "Edith") == CARAS and not turn_at(library, talk, 9).confirmed
    library.people.merge([name(library, talk, 0, "Anna"), person_at(library, talk, 3)])
    assert len(turns_of(library, talk, "Anna")) == 7
    check_rules(library)


def test_they_are_made_again_after_a_new_analysis_a_return_and_in_another_library(
    library, open_library, talk, tmp_path
):
    name(library, talk, 0, "Anna")
    teach(library, talk)
    assert turns_of(analyse_again(open_library, "classic"), talk, "Cara") == CARAS
    library.export_edits(file := tmp_path / "said.json")
    library.folders.remove(talk.parent)
    library.add(talk)
    other = open_library("other")
    other.import_edits(file)
    other.add(talk)
    assert track(other, talk)[:6] == track(library, talk)[:6] and turns_of(other, talk, "Cara") == CARAS
    assert not turn_at(other, talk, 9).confirmed and len(apart(other)) == 1


@pytest.mark.parametrize("forgotten", ["Anna", "Cara"])
def test_forgetting_either_goes_by_what_is_shown(library, open_library, talk, forgotten):
    name(library, talk, 0, "Anna")
    teach(library, talk)
    left = [(round(a), round(b), who) for a, b, who in track(library, talk) if who != forgotten]
    library.people.forget(library.people.named(forgotten)[0].id)
    assert track(library, talk) == left
    assert [(round(a), round(b), who) for a, b, who in track(analyse_again(open_library, "classic"), talk)] == left


def test_moved_turns_are_forgotten_while_their_folder_is_out_of_the_library(library, talk):
    name(library, talk, 0, "Anna")
    teach(library, talk)
    left = [turn for turn in track(library, talk) if turn[2] != "Cara"]
    library.folders.remove(talk.parent)
    library.people.forget(library.people.named("Cara")[0].id)
    library.add(talk)
    assert track(library, talk) == left


def test_the_two_are_never_suggested_as_one_and_the_first_is_still_recognised(library, talk):
    anna = person_at(library, talk, 0)
    teach(library, talk, 0, "Edith", teach=False)
    assert apart(library) == [(anna, person_at(library, talk, 0))] and not library.suggestions.all()
    assert library.history.undo() and not apart(library)


def test_a_turn_that_sounds_like_its_old_speaker_draws_none_of_their_recordings(library, talks):
    library.add(one := talks / "one.wav")
    anna = person_at(library, one, 1)
    teach(library, one, 8, person_at(library, one, 5))
    library.add(later := write(talks / "later.wav", (ANNA, 5)))
    assert person_at(library, later, 1) == anna and not library.suggestions.all()


def test_a_guessed_name_is_not_confirmed_by_taking_a_turn_from_it(library, talk):
    name(library, talk, 0, "Anna")
    library.add(second := family(talk.with_name("second.wav"), seed=1))
    teach(library, second)
    assert turns_of(library, second, "Anna") and turns_of(library, second, "Cara") == CARAS
    assert not library.store.rows("SELECT * FROM claims WHERE recording = ?", [recording(library, second)])


@pytest.mark.parametrize("at_once", [True, False])
def test_an_unnamed_speaker_whose_every_turn_goes_to_another_may_be_them(library, learner, tmp_path, at_once):
    library.add(path := write(tmp_path / "a.wav", (ANNA, 2), (BERT, 2), (ANNA, 2), (BERT, 2)))
    library.add(write(tmp_path / "b.wav", (BERT, 3)))
    anna, bert, before = person_at(library, path, 0), person_at(library, path, 2), everything(library)
    teach(library, path, 2, anna, teach=at_once)
    if not at_once:
        assert apart(library)
        teach(library, path, 6, anna, teach=False)
    assert not apart(library) and [{one.person, one.other} for one in library.suggestions.all()] == [{anna, bert}]
    while library.history.undo():
        assert bool(apart(library)) == bool(library.history.next_undo())
    assert everything(library) == before


def test_they_are_two_again_when_the_turns_that_followed_go_back(library, learner, tmp_path):
    library.add(path := write(tmp_path / "a.wav", (ANNA, 2), (BERT, 2), (ANNA, 2), (BERT, 2)))
    teach(library, path, 2, person_at(library, path, 0))
    library.corrections.confine([turn_at(library, path, 2)])
    assert len(apart(library)) == 1
    assert library.history.undo() == "Correct only that turn" and not apart(library)


def test_what_was_said_outright_of_two_people_outlasts_that(library, learner, tmp_path):
    library.add(path := write(tmp_path / "a.wav", (ANNA, 2), (BERT, 2)))
    library.people.keep_apart(anna := person_at(library, path, 0), bert := person_at(library, path, 2))
    teach(library, path, 2, anna)
    assert apart(library) == [(min(anna, bert), max(anna, bert))]
    teach(library, path, 2, bert)
    assert person_at(library, path, 2) == bert


def test_a_turn_that_moved_is_corrected_where_someone_talks_over_it(library, learner, tmp_path):
    parts = (CARA, 2), (QUIET, 1), (ANNA, 7), (QUIET, 1), (CARA, 2), (CARA_AND_BERT, 1), (CARA, 1), (BERT, 2)
    library.add(path := write(tmp_path / "a.wav", *parts))
    name(library, path, 4, "Anna"), name(library, path, 16, "Bert")
    teach(library, path, 0)
    assert track(library, path)[2:] == [(11, 15, "Cara"), (13, 14, "Bert"), (15, 17, "Bert")]
    teach(library, path, 11, "Edith")
    assert track(library, path)[2:] == [(11, 15, "Edith"), (13, 14, "Bert"), (15, 17, "Bert")]


def test_with_real_voices_one_turn_brings_back_more_of_its_speaker(corpus, tmp_path):
    path = corpus.CORPUS / "talks" / "call_SNG0072.flac"
    one, other = by_label(corpus.talks()[path]).values()
    with Library(tmp_path / "library", offline=True) as library:
        library.add(path, speakers=1, jobs=1)
        before, longest = everything(library), max(other, key=lambda turn: turn.duration)
        moved = library.corrections.label(recording(library, path), "speaker", longest.start, longest.end, "Caller")
        assert total(crop(moved.spans, other)) > 2 * total(crop(moved.spans, one))
        assert not library.suggestions.all()
        assert library.history.undo() and everything(library) == before


class TestTheCount:
    @pytest.fixture
    def careless(self, monkeypatch):
        """Given a count, the diarizer would rather cut the first speaker in two at 4 s than part any others."""
        real = Tones.diarize

        def diarize(self, evidence, speech, count=None):
            if not count or speech[0].start:
                return real(self, evidence, speech, count)
            turns = real(self, evidence, speech, count - 1)
            return [type(t)(t.start, t.end, "half") if t.label == turns[0].label and t.start >= 4 else t for t in turns]

        monkeypatch.setattr(Tones, "diarize", diarize)

    def test_it_is_shared_out_among_those_who_have_no_name(self, library, careless, tmp_path):
        library.add(path := write(tmp_path / "a.wav", (ANNA, 4), (BERT, 3), (ANNA, 3), (BERT + 20, 3)))
        name(library, path, 0, "Anna")
        before = everything(library)
        library.corrections.set_speaker_count(recording(library, path), 3)
        assert turns_of(library, path, "Anna") == [(0, 4), (7, 10)] and len(library.recordings.at(path).speakers) == 3
        assert library.history.undo() and everything(library) == before

    def test_with_everyone_named_a_stray_speaker_joins_one_of_them(self, library, careless, tmp_path):
        library.add(path := write(tmp_path / "a.wav", (ANNA, 4), (BERT, 3), (ANNA, 3), (BERT, 2), (DIRK, 2)))
        name(library, path, 0, "Anna"), name(library, path, 5, "Bert")
        library.corrections.set_speaker_count(recording(library, path), 2)
        labels = [turn_at(library, path, time).label for time in (1, 5, 8, 11, 13)]
        assert labels[:4] == ["Anna", "Bert"] * 2 and labels[4] in labels[:4]

    def test_it_keeps_a_merge(self, library, tmp_path):
        library.add(path := write(tmp_path / "a.wav", (ANNA, 3), (BERT, 3), (CARA, 3), (CARA + 20, 3)))
        library.people.merge([name(library, path, 0, "Anna"), person_at(library, path, 4)])
        library.corrections.set_speaker_count(recording(library, path), 3)
        assert turns_of(library, path, "Anna") == [(0, 6)] and len(library.recordings.at(path).speakers) == 3

    def test_it_still_finds_someone_else_who_was_hidden_in_a_named_voice(self, learner, library, tmp_path):
        library.add(path := write(tmp_path / "a.wav", (ANNA, 14), (BERT, 4), (CARA, 11)))
        name(library, path, 0, "Anna")
        library.corrections.set_speaker_count(recording(library, path), 3)
        name(library, path, 20, "Cara")
        for count in (3, 3):
            assert (turns_of(library, path, "Anna"), turns_of(library, path, "Cara")) == ([(0, 14)], [(18, 29)])
            library.corrections.set_speaker_count(recording(library, path), count)

    def test_it_includes_someone_who_was_taught(self, learner, library, tmp_path):
        library.add(path := write(tmp_path / "a.wav", (ANNA, 3), (QUIET, 1), (CARA, 3), (BERT, 3), (CARA, 3)))
        name(library, path, 0, "Anna")
        teach(library, path, 5)
        before = track(library, path)
        library.corrections.set_speaker_count(recording(library, path), 3)
        assert track(library, path) == before and turns_of(library, path, "Cara") == [(4, 7), (10, 13)]


@pytest.mark.parametrize("seed", SEEDS)
def test_undo_and_redo_retrace_every_step_with_moves_and_overlap(library, talk, seed):
    interruptions(talk.with_name("two.wav"))
    write(
        talk.with_name("three.wav"), (CARA, 2), (CARA_AND_BERT, 1), (DIRK, 2), (ANNA, 2), (ANNA_AND_BERT, 1), (CARA, 3)
    )
    library.add(talk.parent, jobs=1)
    chance = random.Random(seed)

    def edit():
        if turns := chance.random() < 0.3 and library.find(Filter(people=tuple(p.id for p in library.people.all()))):
            library.corrections.relabel(chance.choice(turns), chance.choice([None, chance.choice(turns).person]))
        else:
            edit_at_random(library, chance)

    check_undo_and_redo(library, edit, 19)

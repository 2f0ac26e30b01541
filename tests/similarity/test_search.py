"""Searches of a real library of real recordings, with each method."""

import re
import shutil
from dataclasses import replace

import numpy as np
import pytest

from organizer.engine.audio.errors import UnreadableAudio
from organizer.engine.grid import RATE
from organizer.library import BadRequest, Filter, Library
from organizer.library.matches import Clip, Outside, Query
from tests.library.views import stored
from training import augment

SOUNDS = ("rain", "siren", "crying_baby")


@pytest.fixture(scope="module")
def labels(corpus):
    """Five clips each of three sounds and of two readers."""
    voices = corpus.clips("test", corpus="librispeech")
    readers = [next(clip.group for clip in voices if clip.gender == gender) for gender in ("female", "male")]
    sets = {sound: corpus.clips("test", corpus="esc50", label=sound) for sound in SOUNDS}
    sets |= {reader: corpus.clips("test", group=reader) for reader in readers}
    return {clip.path: label for label, clips in sets.items() for clip in clips[:5]}


@pytest.fixture(scope="module")
def library(method, labels, tmp_path_factory):
    with Library(tmp_path_factory.mktemp("library"), method=method, offline=True) as library:
        library.add(*labels, jobs=1)
        yield library


def find(library, path, **options):
    return library.similar.find(Query(library.similar.example(path), **options))


def first_of(labels, label=None):
    return next(path for path in labels if (labels[path] == label if label else labels[path] not in SOUNDS))


def test_a_voice_finds_that_voice_and_a_sound_that_sound(library, labels):
    right = [labels[match.path] == labels[path] for path in labels for match in find(library, path, count=2).matches]
    assert np.mean(right) >= 0.8


@pytest.mark.parametrize("label", ["rain", None], ids=["sound", "voice"])
def test_every_other_recording_comes_once_nearest_first(library, labels, label):
    path = first_of(labels, label)
    found = find(library, path, count=100)
    distances = [match.distance for match in found.matches]
    assert sorted(match.path for match in found.matches) == sorted(set(labels) - {path})
    assert distances == sorted(distances)
    assert found.left_out == []


def test_limits_and_filters_choose_among_the_same_matches(library, labels):
    path = first_of(labels, "rain")
    every = find(library, path, count=None).matches
    places = [match.path for match in every]

    def paths(**options):
        return [match.path for match in find(library, path, **options).matches]

    assert paths(count=3) == places[:3]
    assert paths(count=None, within=(every[3].distance + every[4].distance) / 2) == places[:4]
    assert paths(filter=Filter(folders=(places[5], places[9]))) == [places[5], places[9]]
    assert paths(filter=Filter(text="nothing is called this")) == []
    assert {match.label for match in find(library, path, same_class=True).matches} == {"environment"}


def test_closeness_falls_with_distance_and_no_limit_or_filter_changes_it(library, labels):
    path = first_of(labels)
    every = find(library, path, count=None).matches
    closeness = [match.closeness for match in every]
    assert closeness == sorted(closeness, reverse=True)
    assert [match.close for match in every] == [one >= 0.5 for one in closeness]
    close = find(library, path, count=None, only_close=True).matches
    assert 0 < len(close) < len(every)
    assert [match.path for match in close] == [match.path for match in every if match.close]
    assert {labels[match.path] for match in close} == {labels[path]}
    [alone] = find(library, path, filter=Filter(folders=(every[2].path,))).matches
    assert alone.closeness == pytest.approx(every[2].closeness, abs=1e-3)


def test_seldom_is_anything_close_to_a_stranger(library, corpus):
    strangers = {clip.group: clip for clip in corpus.clips("test", corpus="commonvoice")}
    lists = [find(library, clip.path).matches for clip in list(strangers.values())[:40]]
    assert all(lists)
    assert np.mean([any(match.close for match in matches) for matches in lists]) <= 0.1


def test_nothing_is_close_to_a_new_sound(library, corpus):
    matches = find(library, corpus.clips("test", label="door_wood_knock")[0].path).matches
    assert matches
    assert not any(match.close for match in matches)


def test_a_match_says_who_speaks_or_what_sounds_as_it_is_called_now(empty, labels):
    voice, *others = [path for path in labels if labels[path] not in SOUNDS][:2]
    rain, more_rain = [path for path in labels if labels[path] == "rain"][:2]
    empty.add(voice, *others, rain, more_rain, jobs=1)
    before = [find(empty, path, count=1).matches[0] for path in (voice, rain)]
    empty.people.rename(person := before[0].heard[0].person, "O'Neill")
    empty.corrections.label(before[1].recording, "sound", 0, 5, "drizzle")
    spoken, sounding = empty.similar.relabelled(before)
    assert spoken.heard == (("O'Neill", person),)
    assert ("drizzle", None) in sounding.heard
    assert find(empty, voice, count=1).matches[0].heard == spoken.heard


def test_a_file_from_outside_finds_its_like_at_any_level_and_is_not_added(library, labels, corpus, write):
    path = first_of(labels, "siren")
    [match] = find(library, write("quiet.wav", corpus.read(path) / 30), count=1).matches
    assert (match.path, match.distance) == (path, pytest.approx(0, abs=0.03))
    assert len(library.show()) == len(labels)


def test_more_and_less_like_this_move_the_answer(library, labels):
    query = Query(library.similar.example(first_of(labels, "rain")), count=None, by="sound")
    siren = library.similar.example(first_of(labels, "siren"))

    def distance_of_other_sirens(query):
        matches = [match for match in library.similar.find(query).matches if match.recording != siren.recording]
        return np.mean([match.distance for match in matches if labels[match.path] == "siren"])

    liked, unliked = replace(query, like=(siren,)), replace(query, unlike=(siren,))
    assert distance_of_other_sirens(liked) < distance_of_other_sirens(query) < distance_of_other_sirens(unliked)
    assert siren.recording not in [match.recording for match in library.similar.find(unliked).matches]


def test_what_cannot_be_searched_for_is_refused_with_the_cause(library, labels, tmp_path):
    rain = first_of(labels, "rain")
    (tmp_path / "text.wav").write_text("not audio")
    with pytest.raises(UnreadableAudio):
        find(library, tmp_path / "text.wav")
    for query, cause in (
        (Query(library.similar.example(rain, 60, 70)), "lasts 5"),
        (Query(Outside(rain, 60, 70)), "no audio from 60"),
        (Query(library.similar.example(rain), by="voice"), "Nobody speaks"),
        (Query(Clip(10**6)), "not in the library"),
        (Query(Outside(rain), count=0), "1 or more"),
    ):
        with pytest.raises(BadRequest, match=cause):
            library.similar.find(query)


def test_the_index_can_be_remade_from_what_is_stored(library, labels):
    before = find(library, first_of(labels)).matches
    with library.store.write():
        library.store.run("DELETE FROM clips")
    assert find(library, first_of(labels)).matches == []
    library.similar.remake_index()
    after = find(library, first_of(labels)).matches
    assert [match.path for match in after] == [match.path for match in before]


def test_groups_hold_one_sound_each_and_keep_their_ids(library, labels):
    groups = library.similar.groups()
    assert groups
    for group in groups:
        members = [labels[span.path] for span in library.find(Filter(groups=(group.id,)))]
        assert len(members) == group.clips
        assert set(members) == {labels[library.recordings.path(group.typical.recording)]} <= set(SOUNDS)
        assert library.similar.group_examples(group.id)[0] == group.typical
    with library.store.write():
        library.store.run("DELETE FROM grouped")
    assert library.similar.groups() == groups


def test_groups_are_named_for_their_sounds_and_folders(empty, labels, tmp_path):
    for sound, folder in ("rain", "Harbour"), ("siren", "Town"):
        (tmp_path / "Field" / folder).mkdir(parents=True)
        for number, path in enumerate(path for path in labels if labels[path] == sound):
            shutil.copy(path, tmp_path / "Field" / folder / f"{number}.opus")
    empty.add(tmp_path / "Field", jobs=1)
    groups = empty.similar.groups()
    [wet] = [group for group in groups if group.name.endswith(" in Harbour")]
    for span in empty.find(Filter(groups=(wet.id,))):
        empty.corrections.label(span.recording, "sound", span.start, span.end, "drizzle")
    names = {group.id: group.name for group in empty.similar.groups()}
    assert re.fullmatch("(Rain and d|D)rizzle( and rain)? in Harbour", names[wet.id])
    assert {point.group_name for point in empty.similar.map() if point.group} == set(names.values())


def test_groups_in_one_place_with_no_named_sound_are_still_told_apart(tmp_path, write):
    rng, time = np.random.default_rng(0), np.arange(5 * RATE) / RATE
    for number in range(3):
        write(f"hiss {number}.wav", rng.normal(0, 0.1, len(time)))
        write(f"hum {number}.wav", 0.2 * np.sin(2 * np.pi * (100 + number) * time))
    with Library(tmp_path / "library", method="classic", offline=True) as library:
        library.add(*tmp_path.glob("*.wav"), jobs=1)
        assert sorted(group.name.split()[1:3] for group in library.similar.groups()) == [
            ["like", "hiss"],
            ["like", "hum"],
        ]


def test_on_the_map_neighbours_sound_alike(library, labels):
    points = library.similar.map()
    places = np.array([(point.x, point.y) for point in points])
    gaps = np.linalg.norm(places[:, None] - places, axis=2) + np.eye(len(points)) * 9
    heard = np.array([labels[library.recordings.path(point.clip.recording)] for point in points])
    assert np.mean(heard[gaps.argmin(axis=1)] == heard) > 0.75
    assert len(library.similar.map(Filter(folders=(first_of(labels, "rain"),)))) == 1


def test_a_call_in_a_long_recording_finds_the_others_and_not_itself(empty, corpus, write):
    field = augment.at_level(augment.coloured_noise(70 * RATE, np.random.default_rng(0)), -45)
    calls = {10.2: "rooster", 24.0: "glass_breaking", 37.4: "rooster", 58.7: "rooster"}
    for number, (start, label) in enumerate(calls.items()):
        call = corpus.clips("test", label=label)[0].samples()[: 2 * RATE]
        field[int(start * RATE) :][: len(call)] += augment.at_level(call, -22 - 2 * number)
    empty.add(path := write("field.wav", field), jobs=1)
    query = Query(empty.similar.example(path, 10.2, 12.2), by="sound", count=2, every_span=True)
    found = sorted((match.start, match.end) for match in empty.similar.find(query).matches)
    assert np.mean(found, axis=1) == pytest.approx([38.4, 59.7], abs=1)
    assert np.diff(found).max() < 3


def test_silence_and_the_briefest_files_can_be_added_and_asked_for(empty, write):
    paths = [write("zeros.wav", np.zeros(3 * RATE)), write("click.wav", np.random.default_rng(0).normal(0, 0.1, 800))]
    assert (empty.similar.groups(), empty.similar.map(), find(empty, paths[0]).matches) == ([], [], [])
    assert empty.add(*paths, jobs=1) == []
    for path, other in (paths, paths[::-1]):
        [match] = find(empty, path).matches
        assert match.path == other
        assert np.isfinite(match.distance)


def test_corrections_and_removals_reach_the_index(empty, labels):
    rain, siren = first_of(labels, "rain"), first_of(labels, "siren")
    empty.add(rain, siren, jobs=1)
    empty.corrections.label(empty.recordings.at(rain).recording, "class", 0, 5, "music")
    assert [match.label for match in find(empty, siren).matches] == ["music"]
    empty.history.undo()
    assert [match.label for match in find(empty, siren).matches] == ["environment"]
    empty.folders.remove(rain)
    assert find(empty, siren).matches == []


def test_a_deleted_file_is_not_offered(empty, labels, corpus, write):
    rain = corpus.read(first_of(labels, "rain"))
    kept, deleted = write("kept.wav", rain), write("deleted.wav", rain / 2)
    empty.add(kept.parent, jobs=1)
    assert [match.path for match in find(empty, kept).matches] == [deleted]
    deleted.unlink()
    empty.folders.rescan()
    assert find(empty, kept).matches == empty.similar.duplicates() == []
    assert {point.name for point in empty.similar.map()} == {"kept.wav"}


def test_a_forgotten_person_leaves_nothing_in_the_index(empty, labels):
    speech, rain = first_of(labels), first_of(labels, "rain")
    empty.add(speech, rain, jobs=1)
    traces = empty.store.column("SELECT descriptor FROM clips JOIN clusters ON id = cluster WHERE kind = 1")
    traces += empty.store.column("SELECT centre FROM clusters WHERE kind = 1")
    for person in empty.people.all():
        empty.people.forget(person.id)
    assert traces
    assert not any(trace in stored(empty) for trace in traces)
    assert find(empty, rain).left_out == []


def test_recordings_of_other_models_are_left_out_and_counted(method, labels, tmp_path):
    if method == "classic":
        pytest.skip("needs both methods")
    rains = [path for path in labels if labels[path] == "rain"]
    for name, paths in (("classic", rains[:2]), ("full", rains[2:3])):
        with Library(tmp_path, method=name, offline=True) as library:
            library.add(*paths, jobs=1)
    with Library(tmp_path, offline=True) as library:
        inside, outside = find(library, rains[2]), find(library, rains[3])
        assert (inside.matches, len(inside.left_out)) == ([], 2)
        assert {match.path for match in outside.matches} == set(rains[:2])
        assert outside.left_out == [library.recordings.at(rains[2]).recording]

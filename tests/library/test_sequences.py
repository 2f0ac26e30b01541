"""Random sequences of edits, undo and rescans."""

import random
import shutil
from itertools import pairwise

import pytest

from organizer.engine.timeline import crop, total
from organizer.engine.tracks import EMOTIONS
from organizer.library import Filter
from tests.library.random_edits import SEEDS, check_rules, check_undo_and_redo, edit_at_random
from tests.library.tones import ANNA, BERT, CARA, DIRK, MUSIC, cut, write
from tests.library.views import everything, name, recording, rescan


@pytest.fixture
def filled(library, talks):
    write(talks / "three.wav", (CARA, 2), (DIRK, 3), (MUSIC, 1), (BERT, 2), (ANNA, 2.3456))
    library.add(talks, jobs=1)
    return library


@pytest.mark.parametrize("seed", range(6))
def test_undo_and_redo_retrace_every_step(filled, seed):
    chance = random.Random(seed)
    check_undo_and_redo(filled, lambda: edit_at_random(filled, chance), 14)


def test_edits_can_be_undone_while_their_folder_is_out_of_the_library(filled, talks):
    def timelines():
        return [filled.recordings.timeline(entry.recording) for entry in filled.show()]

    chance, untouched = random.Random(0), timelines()
    for _ in range(25):
        edit_at_random(filled, chance)
    filled.folders.remove(talks)
    while filled.history.undo():
        pass
    filled.add(talks, jobs=1)
    assert timelines() == untouched


@pytest.mark.parametrize("seed", range(6))
def test_moving_removing_and_analysing_again_change_nothing_that_was_said(filled, open_library, talks, seed):
    chance, classic = random.Random(seed), open_library(method="classic")

    def move():
        path = chance.choice(filled.show()).path
        path.rename(path.with_name(f"{chance.random()}.wav"))
        filled.folders.rescan()

    def take_out_and_add():
        filled.folders.remove(talks)
        filled.folders.add([talks])

    def change_method_and_back():
        classic.folders.analyse_again()
        classic.importer(1).run()
        check_rules(filled)
        filled.folders.analyse_again()

    def said():
        spans = [
            span
            for one in sorted(filled.recordings.ids())
            for t in filled.recordings.timeline(one).values()
            for span in t
        ]
        confirmed = [(s.recording, s.track, s.start, s.end, s.label) for s in spans if s.confirmed]
        return confirmed, sorted(filled.recordings.ids(Filter(text="note")))

    for _ in range(5):
        for _ in range(4):
            chance.choice([filled.history.undo, filled.history.redo, *[lambda: edit_at_random(filled, chance)] * 5])()
        before = said()
        chance.choice([move, take_out_and_add, change_method_and_back])()
        filled.importer(1).run()
        check_rules(filled)
        assert said() == before


class Disk:
    """Files that are edited, copied, renumbered and unplugged, and a record of whose audio each holds."""

    def __init__(self, top, chance):
        self.folder, self.chance, self.made, self.versions = top / "drive", chance, 0, []
        self.origins = {}
        """By a file's bytes: the recording that it was cut from, and the seconds that it starts at."""
        for _ in range(3):
            self.record(self.unused())

    def unused(self):
        self.made += 1
        return self.folder / f"{self.made:02}.wav"

    def any(self):
        return self.chance.choice(sorted(self.folder.glob("*.wav")))

    def origin(self, path):
        return self.origins[path.read_bytes()]

    def record(self, path):
        pitches = self.chance.sample([ANNA, BERT, CARA, DIRK], 3)
        write(path, *((pitch, 4) for pitch in pitches), seed=len(self.origins))
        self.origins[path.read_bytes()] = (*pitches, len(self.origins)), 0

    def trim(self):
        source, start = self.origin(path := self.any())
        if start < 3:
            self.versions.append(path.read_bytes())
            self.origins[cut(path, (1, 99)).read_bytes()] = source, start + 1

    def copy(self):
        shutil.copy(self.any(), self.unused())

    def move_over(self):
        source, target = self.any(), self.any()
        self.versions.append(target.read_bytes())
        source.replace(target)

    def renumber(self):
        paths = [*sorted(self.folder.glob("*.wav")), self.unused()]
        for old, new in reversed(list(pairwise(paths))):
            old.rename(new)
        self.record(paths[0])

    def record_over(self):
        self.versions.append((path := self.any()).read_bytes())
        self.record(path)

    def bring_back(self):
        if self.versions:
            path = self.chance.choice([self.any(), self.unused()])
            self.versions += [path.read_bytes()] if path.exists() else []
            path.write_bytes(self.chance.choice(self.versions))


@pytest.mark.parametrize("seed", SEEDS)
def test_what_was_said_stays_with_its_audio_whatever_happens_to_the_files(library, tmp_path, seed):
    chance = random.Random(seed)
    disk, said, named = Disk(tmp_path, chance), {}, {}
    library.add(disk.folder, jobs=1)

    def say():
        path, text = disk.any(), f"said{len(said)}x"
        (source, start), number, at = disk.origin(path), recording(library, path), chance.uniform(0.5, 8)
        said[text] = source, at + start
        chance.choice(
            [
                lambda: library.marks.tag([number], text),
                lambda: library.marks.note(number, text, at, at + 0.5),
                lambda: library.corrections.label(number, "sound", at, at + 0.5, text),
            ]
        )()
        pitch = source[int(start + 5) // 4]
        named[name(library, path, 5, f"pitch {pitch}")] = pitch

    def unplug():
        before = everything(library)
        disk.folder.rename(tmp_path / "unplugged")
        rescan(library)
        (tmp_path / "unplugged").rename(disk.folder)
        rescan(library)
        assert everything(library) == before

    def keep():
        for number in library.recordings.ids(Filter(review=True)):
            own = disk.origin(library.recordings.path(number))[0]
            if all(said[span.label][0] == own for span in library.corrections.set_aside(number)):
                library.corrections.review(number, keep=True)

    def check():
        for entry in library.show():
            source, start = disk.origin(entry.path)
            timeline = library.recordings.timeline(entry.recording)
            marks = [(mark.text, mark.start) for mark in library.marks.of(entry.recording)]
            for text, at in marks + [(span.label, span.start) for span in timeline["sound"]]:
                assert said[text][0] == source, "it has moved to unrelated audio"
                assert not at or -0.05 < at + start - said[text][1] < 0.5, "it has left its span"
            for turn in timeline["speaker"]:
                if turn.label.startswith("pitch") and turn.duration > 0.1:
                    assert turn.label == f"pitch {source[int(start + turn.start + 0.05) // 4]}", "a name has spread"

    for _ in range(8):
        say()
        for _ in range(chance.randint(1, 2)):
            chance.choice(
                [disk.trim, disk.trim, disk.copy, disk.move_over, disk.renumber, disk.record_over, disk.bring_back]
            )()
        rescan(library)
        library.folders.clear_missing()
        chance.choice([unplug, keep, bool])()
        check(), check_rules(library)
        before, edits = everything(library), library.store.value("SELECT max(id) FROM history")
        edit_at_random(library, chance)
        if library.store.value("SELECT max(id) FROM history WHERE NOT undone") != edits:
            assert library.history.undo() and everything(library) == before

    for version in disk.versions:
        disk.unused().write_bytes(version)
    rescan(library)
    check()
    for text in said:
        assert library.show(Filter(text=text)) or library.show(Filter(sounds=(text,))), f"{text} is lost"


@pytest.mark.parametrize("seed", range(4))
def test_a_narrower_filter_never_gives_more(filled, talks, seed):
    chance = random.Random(seed)
    for _ in range(30):
        edit_at_random(filled, chance)
    people = [person.id for person in filled.people.all()]
    filled.marks.note(filled.recordings.ids()[0], "harbour", 1, 5)
    parts = [
        *(Filter(people=tuple(chance.choices(people, k=2))) for _ in range(3)),
        *(Filter(without_people=(person,)) for person in people[:2]),
        *(Filter(folders=(path,)) for path in (talks, talks / "later", talks / "one.wav")),
        *(Filter(classes=(label,)) for label in ("speech", "music")),
        *(Filter(emotions=tuple(chance.sample(EMOTIONS, 2))) for _ in range(2)),
        *(Filter(text=text) for text in ("note", "harbour", "name")),
        Filter(starred=True),
        Filter(sounds=("music", "door")),
        Filter(genders=("female",)),
        Filter(since="2001"),
        Filter(since="2999"),
    ]
    for _ in range(150):
        wide, more = chance.choice(parts) & chance.choice([Filter(), *parts]), chance.choice(parts)
        assert set(filled.recordings.search(wide & more)) <= set(filled.recordings.search(wide))
        allowed = filled.find(wide)
        for span in filled.find(wide & more):
            own = [one for one in allowed if one.recording == span.recording]
            assert total(crop([span], own)) == pytest.approx(span.duration), (wide, more)

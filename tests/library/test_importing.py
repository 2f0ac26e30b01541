"""The import job."""

import shutil
import sys
import threading
from concurrent.futures import wait

import pytest

from organizer.library import BadRequest, Filter, Library
from organizer.library.db import jobs
from organizer.library.ingest import intake, workers
from organizer.library.ingest.digests import Digests
from organizer.library.people import linking
from tests.library.tones import ANNA, BERT, CARA, write
from tests.library.views import everything, states, track


@pytest.fixture
def memos(tmp_path):
    return [write(tmp_path / "memos" / f"{number}.wav", (ANNA, 1), seed=number) for number in range(6)]


@pytest.fixture
def before_analysis(monkeypatch):
    """Has a function called with the path and the options of each analysis, just before it."""
    real = workers.analyze_source

    def install(function):
        def analyze(source, *arguments, **options):
            function(source.path, options)
            return real(source, *arguments, **options)

        monkeypatch.setattr(workers, "analyze_source", analyze)

    return install


def test_bad_files_are_problems_and_the_rest_go_on(library, talks):
    (talks / "empty.wav").touch()
    (talks / "page.mp3").write_text("<html>Not found</html>")
    seen = []
    problems = library.add(talks, watch=seen.append)
    assert {entry.path.name: entry.problem for entry in problems} == {
        "empty.wav": "is empty",
        "page.mp3": "is not audio",
    }
    assert (seen[-1].done, seen[-1].total, seen[-1].problems, seen[-1].fraction) == (4, 4, 2, 1)
    assert library.tree().problems.count == 2 and library.folders.rescan() == 0


def test_an_error_in_the_engine_costs_one_file(library, memos, before_analysis):
    before_analysis(lambda path, options: 1 / (path != memos[2]))
    assert [entry.path for entry in library.add(memos[0].parent)] == [memos[2]]
    before_analysis(lambda path, options: None)
    assert library.add(memos[0].parent) == []


def test_a_stopped_import_goes_on_after_a_restart(library, open_library, memos, before_analysis):
    library.folders.add([memos[0].parent])
    job = library.importer(1)
    before_analysis(lambda path, options: path == memos[3] and job.stop())
    job.run()
    assert list(states(library).values()) == ["ready"] * 3 + ["waiting"] * 3
    library.close()
    again = open_library()
    again.importer().run()
    assert set(states(again).values()) == {"ready"}


def test_an_import_that_was_stopped_in_its_last_steps_is_finished(library, memos, monkeypatch):
    library.folders.add(memos)
    job = library.importer(2)
    with monkeypatch.context() as patch:
        patch.setattr(linking, "settle", lambda store, pace: (job.stop(), pace()))
        job.run()
    assert library.folders.waiting() == 1 and jobs.listed(library.store, jobs.LINK)
    library.add(*memos)
    assert library.folders.waiting() == 0 and not jobs.listed(library.store, jobs.LINK)


def test_a_file_that_keeps_killing_the_program_becomes_a_problem(library, memos, before_analysis):
    before_analysis(lambda path, options: path == memos[0] and sys.exit())
    library.folders.add(memos)
    for _ in range(workers.MOST_TRIES):
        with pytest.raises(SystemExit):
            library.importer(1).run()
    library.importer(1).run()
    assert list(states(library).values()) == ["problem"] + ["ready"] * 5
    before_analysis(lambda path, options: None)
    assert library.add(*memos) == []


def test_a_cancelled_import_stays_cancelled_until_it_is_asked_for(library, memos, before_analysis):
    library.folders.add([memos[0].parent])
    job = library.importer(1)
    before_analysis(lambda path, options: path == memos[2] and job.cancel())
    job.run()
    library.folders.rescan()
    assert list(states(library).values()) == ["ready"] * 2
    before_analysis(lambda path, options: None)
    library.add(memos[0].parent)
    assert len(library.show()) == 6


def test_a_paused_import_waits(library, memos):
    library.folders.add([memos[0].parent])
    job = library.importer(2)
    job.pause()
    runner = threading.Thread(target=job.run)
    runner.start()
    runner.join(0.2)
    assert runner.is_alive() and job.progress().paused and job.progress().done == 0
    job.resume()
    runner.join()
    assert job.progress().done == 6


def test_the_file_that_is_asked_for_breaks_into_a_long_one(library, memos, before_analysis):
    long = write(memos[0].with_name("00 long.wav"), (BERT, 100))
    library.folders.add([long.parent])
    job, seen = library.importer(1), {}

    def watch(path, options):
        seen[path.name] = states(library)
        if path == long:
            job.first(library.recordings.at(memos[4]).id)

    before_analysis(watch)
    job.run()
    assert list(seen)[:3] == ["0.wav", long.name, "4.wav"] and seen["4.wav"][long.name] == "waiting"
    assert set(states(library).values()) == {"ready"}


def test_one_long_file_gets_every_core_and_many_get_one_each(library, memos, tmp_path, before_analysis):
    workers = []
    before_analysis(lambda path, options: workers.append(options["workers"]))
    library.add(write(tmp_path / "long.wav", (BERT, 50)), jobs=3)
    library.add(memos[0].parent, jobs=3)
    assert workers[:3] == [3, 1, 1]


def test_files_that_go_or_grow_before_their_turn_ends(library, memos, before_analysis, monkeypatch):
    monkeypatch.setattr(workers, "SETTLE_WAIT", 0)
    growth = iter([2, 3])

    def meddle(path, options):
        memos[5].unlink(missing_ok=True)
        if path == memos[1] and (seconds := next(growth, None)):
            write(path, (ANNA, seconds))

    before_analysis(meddle)
    assert library.add(memos[0].parent, jobs=1) == []
    assert [entry.duration for entry in library.show()] == [1, 3, 1, 1, 1]


def test_two_programs_share_one_queue(library, open_library, memos, before_analysis):
    analysed = []
    before_analysis(lambda path, options: analysed.append(path))
    library.folders.add([memos[0].parent])
    runners = [threading.Thread(target=one.importer(1).run) for one in (library, open_library())]
    for runner in runners:
        runner.start()
    for runner in runners:
        runner.join()
    assert set(states(library).values()) == {"ready"}
    assert len(analysed) <= len(memos) + 3  # neither knows that the other lives: at the start, and each at the end


def test_add_does_only_its_own_paths(library, memos, talks):
    library.folders.add([memos[0].parent])
    library.add(talks)
    assert library.folders.waiting() == 6


def test_hundreds_of_paths_can_be_named_at_once(library, memos):
    problems = library.add(*memos, *(memos[0].with_name(f"gone {number}.wav") for number in range(1500)))
    assert [entry.problem for entry in problems] == ["is not there"] * 1500
    assert len(library.show(Filter(folders=tuple(memos) * 300))) == 6


def test_the_number_of_speakers_can_be_given_before_or_after(library, tmp_path):
    path = write(tmp_path / "talk.wav", (ANNA, 3), (BERT, 3), (CARA, 3))
    library.add(path, speakers=2)
    assert len({label for *_, label in track(library, path)}) == 2
    before = everything(library)
    library.folders.analyse_again([path])
    library.importer().run()
    assert everything(library) == before
    library.add(path, speakers=3)
    assert len({label for *_, label in track(library, path)}) == 3
    with pytest.raises(BadRequest):
        library.add(path, speakers=0)


def test_other_processes_give_the_same_timelines(memos, tmp_path, monkeypatch, before_analysis):
    def timelines(name, jobs):
        with Library(tmp_path / name, method="classic") as library:
            assert [entry.problem for entry in library.add(memos[0].parent, jobs=jobs)] == ["is empty"]
            return [track(library, path, "class") for path in memos]

    memos[0].with_name("empty.wav").touch()
    in_threads, here = timelines("threads", 1), []
    monkeypatch.setattr(workers, "MANY_FILES", 2)
    before_analysis(lambda path, options: here.append(path))
    assert timelines("processes", 2) == in_threads and here == []


@pytest.mark.parametrize(("cores", "at_once"), [(2, 3), (8, 2)])
def test_a_third_small_file_is_taken_only_if_two_jobs_are_all_the_cores(library, tmp_path, monkeypatch, cores, at_once):
    for number in range(8):
        write(tmp_path / "memos" / f"{number}.wav", (ANNA, 1 + number / 2))
    held_up, accept, counts = threading.Event(), intake.accept, []

    def watch(progress):
        counts.append(len(progress.current))
        if len(counts) > 3 and min(counts[-3:]) >= at_once:
            held_up.set()

    monkeypatch.setattr(workers, "MANY_FILES", 2)
    monkeypatch.setattr(workers, "available_cores", lambda: cores)
    monkeypatch.setattr(intake, "accept", lambda *arguments: held_up.wait(60) and accept(*arguments))
    job = library.importer(jobs=2)
    job.add([tmp_path / "memos"])
    job.run(watch)
    assert max(counts) == at_once
    assert [entry.state for entry in library.show()] == ["ready"] * 8


def test_a_cancelled_import_does_not_give_up_what_the_next_one_adds(library, tmp_path):
    first = library.importer()
    first.add([write(tmp_path / "one" / "a.wav", (ANNA, 2)).parent])
    first.cancel()
    second = library.importer()
    second.add([write(tmp_path / "two" / "b.wav", (ANNA, 3)).parent])
    first.run(), second.run()
    assert [entry.path.name for entry in library.show()] == ["b.wav"]


def test_a_folder_whose_scan_was_cancelled_is_not_watched(library, tmp_path):
    job = library.importer()
    job.stop()
    job.add([write(tmp_path / "one" / "a.wav", (ANNA, 2)).parent])
    job.cancel()
    assert not library.folders.rescan() and not library.folders.all()


def test_a_file_that_changes_after_its_early_hash_is_hashed_again(library, memos, tmp_path, monkeypatch):
    earlier, begin = shutil.copy(memos[0], tmp_path / "earlier.wav"), Digests.begin

    def begin_and_change(self, path):
        begin(self, path)
        wait(self._early.values())
        write(memos[0], (BERT, 3))

    with monkeypatch.context() as patch:
        patch.setattr(Digests, "begin", begin_and_change)
        library.add(memos[0], jobs=2)
    library.add(earlier)
    assert [library.recordings.at(path).duration for path in (earlier, memos[0])] == [1, 3]

"""Imports that are paused, broken off or fail, files that go away, and libraries that are damaged."""

import os
import sys

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog

from organizer.engine import downloads
from organizer.library import Library
from organizer.library.db.store import DATABASE
from organizer.ui.shell.window import Window
from tests.library import tones
from tests.ui.observing import is_audible
from tests.ui.program import run_answering, says


@pytest.fixture
def paused(tone_methods, sit_down, tmp_path, gate):
    """An import of eight files, paused before any is done."""
    gate.clear()
    for number in range(8):
        tones.write(tmp_path / "many" / f"{number}.wav", (tones.ANNA, 2), (tones.BERT, 1), seed=number)
    user = sit_down()
    user.drop(tmp_path / "many", settle=False)
    user.wait(lambda: user.window.importing.job and user.sees("0 of 8"))
    user.press("Pause import")
    gate.set()
    return user


def states(user):
    return [entry.state for entry in user.library.show()]


def test_a_waiting_recording_shows_plays_and_goes_first(paused, capture):
    assert paused.sees("paused")
    paused.open("7.wav")
    assert paused.timeline.view.sheet.duration == pytest.approx(3, abs=0.1)
    paused.keys("Space")
    paused.hear_out()
    assert is_audible(capture)
    paused.press("Pause import")
    assert len(paused.lanes("speaker")) == 2
    assert paused.timeline.opened.entry.recording <= 2


def test_an_import_goes_on_after_a_restart(paused, sit_down):
    again = sit_down()
    again.wait(lambda: states(again) == ["ready"] * 8)


def test_a_cancelled_import_stays_cancelled(paused):
    paused.press("Cancel import")
    paused.keys("F5")
    assert "waiting" not in states(paused)
    assert len(states(paused)) <= 1
    assert not paused.window.status.isVisible()


def test_a_bad_file_is_listed_with_its_cause(user, talks):
    (talks / "empty.mp3").touch()
    user.drop(talks)
    user.press("Show")
    assert user.column(user.browser.recordings) == ["empty.mp3"]
    assert user.column(user.browser.recordings, 5) == ["The file is empty"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_that_is_not_utf_8_is_shown_played_and_exported(user, talks, tmp_path, capture):
    tones.write(talks / os.fsdecode(b"caf\xe9.wav"), (tones.DIRK, 2))
    user.keys("F5")
    user.open("caf?.wav")
    user.keys("Space")
    user.hear_out()
    assert is_audible(capture)
    user.keys("Ctrl+E")
    user.export_to(tmp_path / "out")
    assert (tmp_path / "out.wav").exists()


def test_an_unplugged_drive_is_offline_and_keeps_its_timelines(user, talks):
    talks.rename(talks.with_name("unplugged"))
    user.keys("F5")
    user.open("one.wav")
    assert user.sees("Offline")
    assert len(user.lanes("speaker")) == 2
    talks.with_name("unplugged").rename(talks)
    user.keys("F5")
    assert not user.sees("Offline")


def test_a_watched_folder_is_followed_unasked(user, talks, monkeypatch):
    monkeypatch.setattr("organizer.ui.ingest.importing.RESCAN_SECONDS", 0.3)
    monkeypatch.setattr("organizer.ui.ingest.importing.RESCAN_SHARE", 1)
    user.window.importing.rescan()
    user.settle()
    tones.write(talks / "new.wav", (tones.DIRK, 2))
    user.wait(lambda: states(user) == ["ready"] * 3 and len(user.browser.recordings.items) == 3)


def test_what_another_program_changes_shows(user):
    with Library(user.library.folder) as other:
        other.people.rename(other.people.all()[0].id, "Host")
    user.wait(lambda: user.window.tree.item("People", "Host"))


def test_corrections_set_aside_are_put_back_at_new_times(user, talks):
    user.open("one.wav")
    user.right_click(user.timeline.lanes, user.at(5, user.lanes("speaker")[1]), "Emotion", "sad")
    tones.write(talks / "one.wav", (tones.ANNA, 1), (tones.BERT, 3), (tones.ANNA, 2))
    user.keys("F5")
    assert not user.window.tree.item("Emotions", "sad")
    user.choose("To review")
    user.open("one.wav")
    user.press("Review…")
    user.keys("Tab")
    user.answer("-3")
    assert [(s.start, s.end) for s in user.lanes("emotion")[0].segments if s.label == "sad"] == [(1, 4)]


def test_a_folder_taken_out_comes_back_with_its_names(user, talks):
    user.library.people.rename(user.library.people.all()[0].id, "Host")
    user.right_click(user.window.tree.viewport(), user.branch("Folders", "talks"), "Take out of the library…")
    user.keys("Return")
    assert user.sees("Drop a folder")
    user.drop(talks)
    assert user.window.tree.item("People", "Host")


def test_a_missing_model_is_said_in_one_line_for_as_long_as_it_is(sit_down, talks, tmp_path, monkeypatch):
    def refuse(*_):
        raise downloads.ModelError("the hub could not be reached")

    monkeypatch.setenv("ORGANIZER_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr(downloads, "_download", refuse)
    (tmp_path / "models").mkdir()
    user = sit_down(offline=False)
    assert user.sees("MB of models, once")
    user.drop(talks)
    assert user.sees("people are recognised less well: the hub could not be reached") and states(user) == ["ready"] * 2
    user.press("Download")
    assert user.sees("Not all of the models could be had")
    user = sit_down(offline=False)
    user.wait(lambda: user.sees("the hub could not be reached"))


def test_better_models_are_offered_and_keep_the_names(tone_methods, sit_down, talks):
    before = sit_down(method="classic")
    before.drop(talks)
    before.library.people.rename(before.library.people.all()[0].id, "Host")
    user = sit_down()
    user.wait(lambda: user.sees("2 recordings were analysed with other models"))
    user.press("Analyse again")
    assert user.library.folders.outdated() == 0
    assert user.window.tree.item("People", "Host")


def test_a_damaged_library_is_set_aside_and_its_backup_offered(qtbot, tone_methods, talks, tmp_path):
    folder = tmp_path / "library"
    with Library(folder, offline=True) as library:
        library.add(talks)
        library.backups.make()
    (folder / DATABASE).write_bytes(b"not a database" * 100)

    assert run_answering(folder, says("The newest backup", QDialog.reject)) == 1
    assert (folder / DATABASE).read_bytes().startswith(b"not a")
    assert run_answering(folder, says("The newest backup", QDialog.accept), says("2 recordings", Window.close)) == 0
    assert [path.read_bytes()[:5] for path in folder.glob(f"damaged/*/{DATABASE}")] == [b"not a"]


@pytest.mark.qt_no_exception_capture
@pytest.mark.parametrize("where", ["pool", "window"])
def test_an_unexpected_error_is_a_message_and_a_log(qtbot, tmp_path, where):
    def fail():
        raise ZeroDivisionError("<b>oops")

    def provoke(window):
        window.space.tasks.write(fail) if where == "pool" else QTimer.singleShot(0, fail)
        return True

    steps = provoke, says("ZeroDivisionError: <b>oops", QDialog.accept), says("Drop a folder", Window.close)
    assert run_answering(tmp_path, *steps) == 0
    assert "in fail" in (tmp_path / "errors.log").read_text()


def test_a_wrong_folder_of_models_does_not_stop_watched_folders(user, talks, tmp_path):
    (empty := tmp_path / "empty").mkdir()
    user.window.importing.install_from(empty)
    user.settle()
    path = tones.write(talks / "new.wav", (tones.DIRK, 3))
    user.window.importing.rescan()
    user.settle()
    assert user.library.recordings.at(path).state == "ready"

"""Coming back to a recording, a folder that has moved, another library, and a window that keeps still."""

import shutil

import pytest
from PySide6.QtCore import QPoint, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QDialog, QTreeWidget

from organizer.library import DATABASE, Library
from organizer.ui.shell import app, libraries
from organizer.ui.shell.window import Window
from organizer.ui.timeline import places
from organizer.ui.widgets.controls import action
from tests.library import tones
from tests.ui.observing import is_audible
from tests.ui.program import run_answering, says
from tests.ui.user import User


def test_a_recording_opens_where_it_was_left_also_after_a_restart(user, sit_down, capture):
    capture.hold()
    user.open("one.wav")
    user.keys("Ctrl++", ".", "Space")
    capture.advance(1)
    user.wait(lambda: user.timeline.view.playhead > 5.9)
    left = pytest.approx((user.timeline.view.playhead, user.timeline.view.start, 5), abs=0.05)
    user.open("two.wav")
    assert user.timeline.view.playhead == 0
    user.keys(".")
    user = sit_down()
    assert (user.timeline.opened.entry.path.name, user.timeline.view.playhead) == ("two.wav", 5)
    user.double_click(user.browser.recordings.viewport(), user.cell(user.browser.recordings, 0))
    view = user.timeline.view
    assert (user.playback.player.position.seconds, view.start, view.length) == left


def test_a_hit_goes_to_the_hit_and_a_queue_passing_through_takes_no_place(user, capture):
    for name in ("two.wav", "one.wav"):
        user.open(name)
        user.keys(".")
    user.choose("People", user.lanes("speaker")[0].title)
    user.hear_out()
    user.choose("All recordings")
    for name in ("two.wav", "one.wav"):
        user.open(name)
        assert user.timeline.view.playhead == 5
    capture.hold()
    user.choose("Emotions", "angry")
    user.click_cell(user.browser.moments, 0)
    assert (user.timeline.opened.entry.path.name, user.timeline.view.playhead) == ("two.wav", 7)


def test_a_recording_that_was_heard_out_starts_again(user, capture):
    user.open("one.wav")
    user.keys(".", "Space")
    user.hear_out()
    user.open("two.wav")
    user.open("one.wav")
    assert user.timeline.view.playhead == 0


def test_only_the_latest_places_are_kept(user, monkeypatch):
    monkeypatch.setattr(places, "MOST", 1)
    for name in ("one.wav", "two.wav"):
        user.open(name)
        user.keys(".")
    user.open("one.wav")
    assert user.timeline.view.playhead == 0


@pytest.mark.parametrize("where", ["notice", "timeline", "tree", "problems", "folders"])
def test_a_folder_that_has_moved_offers_locate(user, talks, capture, where):
    user.open("two.wav")
    new = shutil.copytree(talks, talks.with_name("on the new drive"))
    shutil.rmtree(talks)
    user.keys("F5")
    if where in ("tree", "problems"):
        branch = user.branch("Folders", "talks", "later") if where == "tree" else user.branch("Problems")
        user.right_click(user.window.tree.viewport(), branch, "Locate “talks”…")
    elif where == "folders":
        user.menu("Library", "Folders…")
        user.press("Locate…")
    else:
        user.press("Locate…", user.window.notices if where == "notice" else user.timeline)
    user.choose_path(new / "later")
    assert user.sees("Nothing was changed")
    user.press("Choose another…")
    user.choose_path(new)
    assert user.sees("Found 2 files") and not (user.sees("Offline") or user.sees("cannot be found"))
    assert user.window.tree.item("Folders", new.name) and not user.window.tree.item("Problems")
    user.click(user.timeline.waveform, user.at(3))
    user.keys("Space")
    user.hear_out()
    assert is_audible(capture)


def test_a_drive_that_stays_unplugged_is_told_of_once(user, talks, sit_down):
    away = talks.rename(talks.with_name("unplugged"))
    user.keys("F5")
    assert user.sees("“talks” cannot be found")
    user = sit_down()
    user.keys("F5")
    assert not user.sees("cannot be found")
    away.rename(talks)
    user.keys("F5")
    assert user.window.tree.item("Folders", "talks").isExpanded()
    talks.rename(away)
    user.keys("F5")
    assert user.sees("cannot be found")


def does(library, script):
    """A step for `run_answering`, in a library's window. The script gives its last act back, since that closes it."""

    def step(shown):
        if there := isinstance(shown, Window) and shown.space.library.folder == library:
            QTimer.singleShot(0, script(shown))
        return there

    return step


def choosing(user, entry, path):
    [command] = [one for one in user.window.findChildren(QAction) if one.text() == entry]
    command.trigger()
    user.wait(lambda: user.dialog)
    user.dialog.selectFile(str(path))
    return user.dialog.accept


def test_the_window_goes_to_a_new_library_and_back_to_a_recent_one(
    qtbot, tone_methods, talks, tmp_path, monkeypatch, gate
):
    first, second = tmp_path / "work", tmp_path / "family"
    with Library(first, offline=True) as library:
        library.add(talks, jobs=1)
    gate.clear()
    users = []
    monkeypatch.setattr(app, "PATIENCE", 0.0)

    def busy(window):
        users.append(user := User(window))
        user.menu("View", "Dark theme")
        user.keys("Space")
        user.window.space.tasks.job(lambda: gate.wait(60))  # as an export, which cannot be stopped
        user.drop(
            *(tones.write(tmp_path / "more" / f"{n}.wav", (tones.DIRK, 2), seed=n) for n in range(6)), settle=False
        )
        user.wait(lambda: user.sees("0 of 6"))
        assert user.playback.playing
        return choosing(user, "New library…", second)

    def fresh(window):
        monkeypatch.setattr(app, "PATIENCE", 30)
        user = User(window)
        assert user.sees("Drop a folder") and window.windowTitle().startswith("family")
        assert window.space.preferences.theme == "dark" and not users[0].playback.player.playing
        with Library(first, offline=True) as left:
            assert left.folders.waiting()
        [recent] = [one.menu() for one in window.findChildren(QAction) if one.text() == "Recent libraries"]
        recent.aboutToShow.emit()
        assert [one.text() for one in recent.actions()] == [str(first), "", "Clear this list"]
        return recent.actions()[0].trigger

    def back(window):
        user = User(window)
        user.wait(lambda: [entry.state for entry in user.library.show()] == ["ready"] * 8)
        assert [one for one in QApplication.topLevelWidgets() if isinstance(one, Window)] == [window]
        return window.close

    waiting = says("is being finished", lambda _: gate.set())
    assert run_answering(first, does(first, busy), waiting, does(second, fresh), does(first, back)) == 0
    assert libraries.recent() == [first, second]


def test_a_library_that_cannot_be_opened_leads_back_to_the_last(qtbot, tmp_path):
    (broken := tmp_path / "broken").mkdir()
    (broken / DATABASE).write_bytes(b"not a database" * 100)
    leaving = does(tmp_path / "library", lambda window: choosing(User(window), "Open a library…", broken))
    steps = leaving, says("is damaged", QDialog.reject), says("Drop a folder", Window.close)
    assert run_answering(tmp_path / "library", *steps) == 0
    assert not libraries.recent()


def test_no_library_is_made_in_a_folder_of_recordings(user, talks):
    before = sorted(talks.iterdir())
    user.menu("File", "Open a library…")
    user.choose_path(talks)
    assert user.sees("There is no library in")
    user.keys("Esc")
    user.menu("File", "New library…")
    user.choose_path(talks / "one.wav")
    assert user.sees("is there already")
    user.keys("Esc")
    assert sorted(talks.iterdir()) == before and user.window.isVisible()


@pytest.mark.parametrize("size", [(1366, 705), (2200, 1250)])
def test_a_notice_moves_nothing(user, size):
    window = user.window
    window.resize(*size)
    user.settle()
    things = window.tree, user.browser.recordings, user.timeline.waveform, user.timeline.lanes, window.transport
    before = [one.mapTo(window, QPoint()) for one in things]
    for text in ("Something has happened.", ""):
        window.space.notice(text, "test")
        user.settle()
        assert user.sees("has happened") == bool(text) and [one.mapTo(window, QPoint()) for one in things] == before


def test_find_similar_is_closed_until_it_is_asked_for(user, sit_down):
    user.open("one.wav")
    user.click(user.timeline.lanes, user.at(1, user.lanes("speaker")[0]))
    assert not user.window.side.isVisible()
    user.press("Find similar")
    assert user.window.similar.isVisible() and user.window.similar.example.start == 0
    assert not sit_down().window.side.isVisible()


def test_f1_lists_every_key_and_new_ones_by_itself(user):
    action(user.window.similar, "Do something new", bool, "Ctrl+Alt+J", local=True)
    user.keys("F1")
    listed = user.dialog.findChild(QTreeWidget)

    def rows():
        sections = map(listed.topLevelItem, range(listed.topLevelItemCount()))
        items = [(one, one.child(row)) for one in sections for row in range(one.childCount())]
        return [(one.text(0), item.text(0), item.text(1)) for one, item in items if not item.isHidden()]

    native = QKeySequence.SequenceFormat.NativeText
    keys = {one.shortcut().toString(native) for one in user.window.findChildren(QAction)} - {""}
    assert len(keys) > 60 and keys | {"Space"} <= {key for _, own, _ in rows() for key in own.split("  or  ")}
    user.type("something new")
    assert rows() == [("Find similar", QKeySequence("Ctrl+Alt+J").toString(native), "Do something new")]
    user.keys("Esc")

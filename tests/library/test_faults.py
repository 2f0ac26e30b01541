"""Disks fill, files rot and versions change."""

import os
import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from organizer.library import DamagedLibrary, Filter, LibraryError, NewerLibrary, restore
from organizer.library.db import backups
from organizer.library.db.connections import uri
from tests.library.tones import DIRK, write
from tests.library.views import everything, name, recording, states


@pytest.fixture
def one(library, talks):
    library.add(talks, jobs=1)
    name(library, talks / "one.wav", 1, "Anna")
    return talks / "one.wav"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(sys.platform == "win32", reason="has other permissions")
def test_a_library_is_its_owners_alone(library, one):
    for path in (library.folder, library.store.path, library.backups.make(), *(library.folder / "evidence").iterdir()):
        assert not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def test_a_full_disk_refuses_an_edit_and_harms_nothing(library, one):
    before = everything(library)
    library.store.rows(f"PRAGMA max_page_count = {library.store.value('PRAGMA page_count')}")
    with pytest.raises(LibraryError, match="disk that is full"):
        library.marks.note(recording(library, one), "long " * 15_000)
    assert everything(library) == before
    library.store.rows("PRAGMA max_page_count = 1000000")
    library.marks.note(recording(library, one), "long " * 15_000)


def test_a_full_disk_stops_an_import_that_can_be_finished_later(library, talks, monkeypatch):
    def full(path, mode="r", *arguments, opened=Path.open, **options):
        if mode == "wb":
            raise OSError(28, "No space left on device")
        return opened(path, mode, *arguments, **options)

    with monkeypatch.context() as patch, pytest.raises(LibraryError, match="No space left"):
        patch.setattr(Path, "open", full)
        library.add(talks)
    assert set(states(library).values()) == {"waiting"}
    assert library.add(talks) == [] and set(states(library).values()) == {"ready"}


def test_a_read_only_library_can_be_read_and_refuses_edits(library, open_library, one, monkeypatch):
    before = everything(library)
    library.close()
    files = contents(library.folder)
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root would pass any real check
    reader = open_library()
    assert everything(reader) == before and reader.backups.daily() is None
    with pytest.raises(LibraryError, match="read-only"):
        reader.people.rename(1, "Bert")
    assert contents(library.folder) == files


def test_two_programs_edit_at_once_and_see_each_other(library, open_library, one):
    def tag(own, prefix):
        for number in range(15):
            own.marks.tag([recording(own, one)], f"{prefix} {number}")

    revision = library.revision()
    threads = [threading.Thread(target=tag, args=(open_library(), prefix)) for prefix in "ab"]
    for thread in threads:
        thread.start()
    library.add(write(one.with_name("three.wav"), (DIRK, 2)))
    for thread in threads:
        thread.join()
    assert len(library.tree().tags) == 30 and library.revision() > revision + 30


def test_a_newer_library_is_refused_untouched(library, open_library, one):
    library.store.rows("PRAGMA user_version = 99")
    library.close()
    files = contents(library.folder)
    with pytest.raises(NewerLibrary, match="format 99"):
        open_library()
    assert contents(library.folder) == files


@pytest.mark.parametrize("damage", ["header", "emptied", "deleted", "pages"])
def test_a_damaged_database_is_set_aside_and_the_backup_used(library, open_library, one, damage):
    before, database = everything(library), library.store.path
    sound, rotten = library.backups.make(), library.backups.make()
    rotten.write_bytes(rotten.read_bytes()[:20_000])
    library.close()
    whole = database.read_bytes()
    spoiled = {"header": b"junk" * 100 + whole[400:], "pages": whole[:40_960].ljust(len(whole), b"\xff")}.get(
        damage, b""
    )
    database.unlink() if damage == "deleted" else database.write_bytes(spoiled)
    with pytest.raises(DamagedLibrary), open_library() as damaged:
        damaged.backups.make()
    assert restore(library.folder).backup == sound
    assert everything(open_library()) == before
    assert [path.read_bytes() for path in library.folder.glob("damaged/*/*.sqlite")] == [spoiled] * (
        damage != "deleted"
    )


def test_backups_are_daily_and_go_where_the_user_chose(library, one, tmp_path):
    assert library.backups.daily() and not library.backups.daily()
    chosen = library.backups.move_to(tmp_path / "safe")
    for _ in range(backups.KEPT + 2):
        library.backups.make()
    assert len(list(chosen.iterdir())) == backups.KEPT + 1 and not any((library.folder / "backups").iterdir())


def test_no_backup_lands_on_the_mount_point_of_an_unplugged_drive(library, one, tmp_path):
    library.backups.move_to(drive := tmp_path / "drive")
    drive.rename(tmp_path / "unplugged")
    drive.mkdir()
    with pytest.raises(LibraryError, match="drive connected"):
        library.backups.make()
    assert not any(drive.iterdir())


def test_a_library_that_is_open_goes_on_with_what_is_restored(library, open_library, one):
    backup, before, revision = library.backups.make(), everything(library), library.revision()
    library.marks.star(recording(library, one))
    restored = restore(library.folder, backup)
    assert restored.lacking == ["Star"] and "Star" in restored.loss()
    assert everything(library) == before and library.changes(revision)[1].unknown
    library.marks.note(recording(library, one), "afterwards")
    assert open_library().show(Filter(text="afterwards"))


def test_a_restore_that_fails_leaves_no_copy(library, one, monkeypatch):
    backup = library.backups.make()
    monkeypatch.setattr(backups, "flush", lambda path: open("/", "w"))  # noqa: SIM115, PTH123
    with pytest.raises(LibraryError, match="could not be restored"):
        restore(library.folder, backup)
    assert not list(library.folder.glob("*.part*"))


def test_the_address_of_a_windows_share_has_no_host():
    assert uri(PureWindowsPath(r"\\nas\share\a b#.sqlite"), "mode=ro") == "file:////nas/share/a%20b%23.sqlite?mode=ro"
    with closing(sqlite3.connect(uri(PurePosixPath("/", __file__), "mode=ro").replace("///", "////"), uri=True)):
        pass


def test_threads_that_come_and_go_share_connections(library, one, monkeypatch):
    real, made = sqlite3.connect, []
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **options: made.append(1) or real(*given, **options))
    for _ in range(20):
        thread = threading.Thread(target=library.revision)
        thread.start()
        thread.join()
    assert not made


def test_a_python_that_cannot_work_is_refused_with_what_to_install(open_library, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    with pytest.raises(LibraryError, match=r"SQLite 3\.35 .* install"):
        open_library()


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_kills_at_random_moments_lose_nothing(corpus, speech_model):
    command = [sys.executable, "-m", "benchmarks.library.kills", "--kills", "12", "--method", "classic"]
    result = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert result.returncode == 0 and result.stdout.count("2 sound") == 6, result.stdout + result.stderr

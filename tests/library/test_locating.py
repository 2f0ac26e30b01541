"""A folder has moved, and the library is told where to."""

import os
import shutil

import pytest

from organizer import cli
from organizer.library import BadRequest, Filter
from organizer.library.results import identity
from tests.library.recorder import retag
from tests.library.tones import ANNA, DIRK, write
from tests.library.views import everything, is_marked, recording, rescan, states


@pytest.fixture
def read(monkeypatch):
    """The names of the files whose bytes are hashed."""
    names, real = [], identity.content_digest
    monkeypatch.setattr(identity, "content_digest", lambda path, *more: names.append(path.name) or real(path, *more))
    return names


@pytest.fixture
def memos(library, tmp_path):
    for number in range(8):
        write(tmp_path / "memos" / f"{number}.wav", (ANNA, 1 + number / 2), seed=number)
    library.add(tmp_path / "memos", jobs=1)
    return tmp_path / "memos"


def carried(old, new, copy=shutil.copy2):
    """To another drive."""
    shutil.copytree(old, new, copy_function=copy)
    shutil.rmtree(old)
    return new


def folders(library):
    return [(folder.path, folder.watched, folder.online) for folder in library.folders.all()]


@pytest.mark.usefixtures("marked")
def test_a_renamed_folder_keeps_everything_and_nothing_is_read(library, talks, read, analysed):
    library.words.set_language(talks / "later", "de")
    library.searches.save("Later", Filter(folders=(talks,)) & Filter(folders=(talks / "later",)))
    ids, undo = [entry.id for entry in library.show()], library.history.next_undo()
    new = talks.rename(talks.with_name("Interviews é"))
    rescan(library)
    assert library.folders.lost() == [talks]
    read.clear(), analysed.clear()

    assert library.folders.locate(talks, new) == (2, 0, 0)
    assert not library.folders.rescan() and not read and not analysed and not library.folders.lost()
    assert folders(library) == [(new, True, True)] and set(states(library).values()) == {"ready"}
    assert [entry.id for entry in library.show()] == ids and is_marked(library, new / "one.wav")
    assert library.history.next_undo() == undo
    for _ in range(2):
        assert library.words.language(new / "later" / "two.wav") == "de"
        assert [entry.path for entry in library.show(library.searches.get("Later"))] == [new / "later" / "two.wav"]
        library.history.undo(), library.history.undo()
        assert library.words.language(new / "later") is None and not library.searches.all()
        library.history.redo(), library.history.redo()


def test_a_folder_that_is_off_the_record_stays_so(library, memos):
    library.privacy.set_path(memos)
    library.folders.locate(memos, new := memos.rename(memos.with_name("new")))
    library.history.undo(), library.history.redo()
    assert library.privacy.folders() == [new] and len(library.recordings.ids(Filter(private=True))) == 8


@pytest.mark.parametrize(("copy", "count"), [(shutil.copy2, 3), (shutil.copyfile, 8)])
def test_of_a_copy_the_smallest_files_are_read_or_all_if_it_lost_their_times(library, memos, read, copy, count):
    new = carried(memos, memos.with_name("drive"), copy)
    read.clear()
    assert library.folders.locate(memos, new) == (8, 0, 0)
    assert read == [f"{number}.wav" for number in range(count)] and not library.folders.rescan()


def test_tracks_of_one_size_and_time_are_told_apart(library, memos):
    tracks = [write(memos / f"track {n}.wav", (pitch, 9)) for n, pitch in enumerate((ANNA, DIRK))]
    for path in tracks:
        os.utime(path, (1e9, 1e9))
    rescan(library)
    held = [recording(library, path) for path in tracks]
    tracks[0].rename(memos / "x"), tracks[1].rename(tracks[0]), (memos / "x").rename(tracks[1])
    new = carried(memos, memos.with_name("drive"))
    assert library.folders.locate(memos, new) == (8, 2, 0)
    rescan(library)
    assert [recording(library, new / path.name) for path in tracks] == held[::-1]


def test_what_has_changed_on_the_way_is_followed(library, memos, analysed):
    library.folders.remove(memos / "7.wav")
    library.folders.watch(memos, False)
    new = carried(memos, memos.with_name("drive"))
    retag(new / "0.wav"), write(new / "1.wav", (DIRK, 2)), (new / "2.wav").unlink(), write(new / "new.wav", (DIRK, 3))
    analysed.clear()
    assert library.folders.locate(memos, new) == (5, 1, 1)
    library.importer(1).run()
    assert sorted(analysed) == ["1.wav", "new.wav"] and folders(library) == [(new, False, True)]
    assert states(library)["2.wav"] == "missing" and "7.wav" not in states(library)
    assert [entry.path for entry in library.show(Filter(text="harbour"))] == [new / "0.wav"]


@pytest.mark.parametrize("wrong", ["empty", "lookalike", "parent", "file", "nowhere", "same"])
def test_a_wrong_folder_is_refused_and_changes_nothing(library, memos, tmp_path, read, wrong):
    (tmp_path / "empty").mkdir()
    for number, real in enumerate(sorted(memos.iterdir())):  # another card of the same recorder
        shutil.copystat(real, write(tmp_path / "lookalike" / real.name, (DIRK, 1 + number / 2)))
    carried(memos, tmp_path / "parent" / "memos")
    rescan(library)
    before = library.revision(), everything(library)
    said = {
        "empty": "of its 8 files, 8 cannot be found",
        "lookalike": "of its 8 files, 5 differ",
        "parent": "Did you mean .*parent.memos",
    }.get(wrong, "not a folder")
    read.clear()
    with pytest.raises(BadRequest, match=said):
        library.folders.locate(
            memos, {"file": tmp_path / "lookalike/0.wav", "same": memos}.get(wrong, tmp_path / wrong)
        )
    assert (library.revision(), everything(library)) == before and len(read) == 5 * (wrong == "lookalike")


def test_a_copy_that_lacks_a_file_does_not_replace_the_folder_that_has_it(library, memos):
    new = shutil.copytree(memos, memos.with_name("copy"))
    (new / "3.wav").unlink()
    with pytest.raises(BadRequest, match=r"3\.wav is still there"):
        library.folders.locate(memos, new)
    with pytest.raises(BadRequest, match="has no files in"):
        library.folders.locate(new, memos)


@pytest.mark.parametrize("target", ["elsewhere", "talks/renamed"])
def test_a_folder_inside_one_that_was_added(library, talks, tmp_path, target):
    library.add(talks, jobs=1)
    library.words.set_language(talks, "fr")
    new, held = (talks / "later").rename(tmp_path / target), recording(library, talks / "later" / "two.wav")
    library.folders.rescan()
    assert library.folders.lost() == [talks / "later"]
    library.folders.locate(talks / "later", new)
    assert states(library) == {"one.wav": "ready", "two.wav": "ready"} and len(library.show()) == 2
    assert recording(library, new / "two.wav") == held and library.words.language(new / "two.wav") == "fr"
    assert {folder.path for folder in library.folders.all()} == {talks, *[new] * (target == "elsewhere")}


@pytest.mark.usefixtures("marked")
def test_a_folder_that_was_added_again_first_is_listed_once(library, talks):
    library.add(new := carried(talks, talks.with_name("drive")), jobs=1)
    assert len(library.show()) == 4
    library.folders.locate(talks, new)
    assert len(library.show()) == 2 and folders(library) == [(new, True, True)] and is_marked(library, new / "one.wav")


def test_into_a_folder_inside_itself_and_out_again(library, memos):
    held = [entry.recording for entry in library.show()]
    aside = memos.rename(memos.with_name("aside"))
    memos.mkdir()
    library.folders.locate(memos, inner := aside.rename(memos / "2024"))
    assert folders(library) == [(inner, True, True)]
    for path in inner.iterdir():
        path.rename(memos / path.name)
    library.folders.locate(inner, memos)
    assert [(entry.recording, entry.state) for entry in library.show()] == [(one, "ready") for one in held]
    assert folders(library) == [(memos, True, True)]


def test_files_that_were_added_alone_bring_no_others(library, talks):
    library.add(talks / "one.wav", jobs=1)
    library.folders.locate(talks, new := talks.rename(talks.with_name("new")))
    assert [(entry.path, entry.state) for entry in library.show()] == [(new / "one.wav", "ready")]
    assert not folders(library)


def test_the_command(library, memos, tmp_path, capsys):
    new, words = memos.rename(tmp_path / "new"), ["--library", str(library.folder), "locate", str(memos)]
    assert cli.main([*words, str(tmp_path)]) == 2 and "Nothing was changed" in capsys.readouterr().err
    assert cli.main([*words, str(new)]) == 0 and "8 files found" in capsys.readouterr().err
    assert folders(library) == [(new, True, True)]


def test_a_private_folder_that_was_located_in_a_copy_is_known_when_it_is_renamed(library, talks):
    (talks / "secret").mkdir()
    library.add(talks), library.privacy.set_path(talks / "secret")
    library.folders.locate(talks, copy := shutil.copytree(talks, talks.with_name("copy")))
    renamed = (copy / "secret").rename(copy / "renamed")
    library.add(write(renamed / "new.wav", (ANNA, 3), seed=9))
    assert library.privacy.folders() == [renamed]

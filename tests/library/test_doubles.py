import pytest

from organizer.library.people import doubles
from tests.library import tones
from tests.library.test_emotions import alike, judged, labels, memo  # noqa: F401
from tests.library.tones import BERT, DIRK, QUIET

pytestmark = pytest.mark.usefixtures("alike")


def test_a_loan_ends_when_the_lender_turns_out_to_speak_with_the_borrower(library, tmp_path):
    talk = tones.write(tmp_path / "talk.wav", (BERT, 2, "loud"), (QUIET, 2), (DIRK, 2))
    memos = [memo(tmp_path / "memos", number, DIRK, 2) for number in (1, 2)]
    library.add(talk, *memos)
    dirk = library.recordings.timeline(library.recordings.at(talk).recording)["speaker"][-1].person
    assert labels(library, talk)[0] == "neutral"
    library.people.split(dirk, [library.recordings.at(path).recording for path in memos])
    assert labels(library, talk)[0] == "angry"
    library.history.undo()
    assert labels(library, talk)[0] == "neutral"


def test_strangers_who_sound_alike_look_for_their_doubles_once_each(library, tmp_path, monkeypatch):
    asked, real = [], doubles.alike
    monkeypatch.setattr(doubles, "alike", lambda store, person: asked.append(person) or real(store, person))
    loud = memo(tmp_path / "memos", 0, BERT, 2, "loud")
    library.add(loud, *(memo(tmp_path / "memos", number, DIRK, 2) for number in (1, 2)))
    assert labels(library, loud) == ["angry"]
    assert sorted(asked) == sorted(person.id for person in library.people.all())

"""Collections, and handing them to an editor."""

import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from organizer.library import BadRequest, Filter
from tests.library import tones
from tests.library.tones import ANNA, BERT


def heard(library, name="Harbour"):
    return [(quote.label, quote.start, quote.end) for quote in library.collections.quotes(name)]


STORY = [("Cara", 7.5, 9.5), ("Bert", 4, 6.5), ("Anna", 0, 2.5)]


def test_quotes_keep_their_order_and_say_who_says_what(library, story):
    found = library.find(Filter(collection="harbour"))
    assert [(quote.label, quote.start, quote.end) for quote in found] == STORY
    assert (found[2].text, found[2].path.name) == ("We sailed into the harbour.", "one.wav")
    library.collections.add("Both", story[0])
    [both] = library.collections.quotes("Both")
    assert (both.label, both.person, both.end) == ("Anna, Bert", None, 10) and "Zanzibar" in both.text
    assert [(one.label, one.seconds) for one in library.tree().collections] == [("Both", 10), ("Harbour", 7)]


def test_other_filters_narrow_it_in_its_order(library, story):
    bert = library.people.named("Bert")[0].id
    assert [one.label for one in library.find(Filter(collection="Harbour", without_people=(bert,)))] == ["Cara", "Anna"]
    assert [one.label for one in library.find(Filter(collection="Harbour", recordings=story[:1]))] == ["Bert", "Anna"]
    assert [one.label for one in library.find(Filter(collection="Harbour", said="sailed"))] == ["Anna"]


def test_every_change_undoes(library, story):
    collections, (first, second, third) = library.collections, (q.id for q in library.collections.quotes("Harbour"))
    library.searches.save("Mine", Filter(collection="Harbour"))
    collections.trim(first, start=7)
    collections.move(third, before=first)
    collections.note(second, "Check the sum")
    collections.rename("Harbour", "Port")
    assert heard(library, "Port") == [STORY[2], ("Cara", 7, 9.5), STORY[1]]
    assert library.find(library.searches.get("Mine"))[2].note == "Check the sum"
    collections.remove([first])
    collections.delete("Port")
    assert collections.all() == []
    for _ in range(6):
        library.history.undo()
    assert heard(library) == STORY and not any(quote.note for quote in collections.quotes("Harbour"))


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 2), st.integers(0, 3))
def test_a_move_is_that_of_a_list(library, story, taken, put):
    order = [quote.id for quote in library.collections.quotes("Harbour")]
    moved, before = order[taken], [*order, None][put]
    library.collections.move(moved, before=before)
    if before != moved:
        order.remove(moved)
        order.insert([*order, None].index(before), moved)
    assert [quote.id for quote in library.collections.quotes("Harbour")] == order


def test_bad_requests_change_nothing(library, story):
    first = library.collections.quotes("Harbour")[0].id
    library.collections.create("Other")
    for request in (
        lambda: library.collections.add("New", story[0], 50, 60),
        lambda: library.collections.add(" ", story[0]),
        lambda: library.collections.trim(first, start=9.6),
        lambda: library.collections.rename("Harbour", "other"),
        lambda: library.collections.remove([first, 999]),
        lambda: library.collections.quotes("None"),
    ):
        with pytest.raises(BadRequest):
            request()
    assert heard(library) == STORY and len(library.collections.all()) == 2


def test_it_outlasts_moves_new_analyses_and_another_library(library, open_library, story, talks, tmp_path):
    library.collections.note(library.collections.quotes("Harbour")[0].id, "Opener")
    library.add(moved := shutil.move(talks, tmp_path / "moved"))
    library.folders.analyse_again([moved])
    library.add()
    assert heard(library) == STORY
    library.export_edits(tmp_path / "edits.json")
    other = open_library("other")
    other.import_edits(tmp_path / "edits.json")
    assert other.collections.get("Harbour").absent == 3
    other.add(moved)
    other.import_edits(tmp_path / "edits.json")
    assert heard(other) == STORY and other.collections.quotes("Harbour")[0].note == "Opener"


def test_quotes_of_an_edited_file_wait_for_review_and_then_follow_their_audio(library, story, talks):
    tones.cut(talks / "one.wav", (3, 10))
    library.add(talks)
    assert heard(library) == STORY[:1] and library.collections.get("Harbour").absent == 2
    library.corrections.review(library.recordings.at(talks / "one.wav").recording, keep=True)
    assert heard(library) == [STORY[0], ("Bert", pytest.approx(1, abs=0.03), pytest.approx(3.5, abs=0.03))]


@pytest.mark.parametrize(
    ("time", "text"),
    [(2.0, "We sailed into the harbour."), (3.0, "We sailed into the harbour."), (3.9, "Zoë was waiting.")],
)
def test_the_sentence_just_heard(library, story, time, text):
    assert library.collections.add_heard("Heard", story[0], time)
    assert library.collections.add_heard("Heard", story[0], time) is None
    assert [quote.text for quote in library.collections.quotes("Heard")] == [text]


def test_without_words_it_is_the_turn_or_the_stretch_between_pauses(library, tmp_path):
    library.add(file := tones.write(tmp_path / "a.wav", (ANNA, 4), (BERT, 60)))
    recording = library.recordings.at(file).recording
    for time in (4.5, 40):
        library.collections.add_heard("Heard", recording, time)
    turn, stretch = library.collections.quotes("Heard")
    assert (turn.start, turn.end) == (0, 4) and 28 <= stretch.start <= 35 and 40 <= stretch.end <= 43


def test_a_quote_stays_single_when_its_file_is_copied_and_then_edited(library, story, talks):
    shutil.copy(talks / "one.wav", talks / "backup.wav")
    tones.cut(talks / "one.wav", (3, 10))
    library.add(talks)
    assert heard(library) == STORY and not library.collections.get("Harbour").absent


def test_a_stray_quote_does_not_outlive_its_collection_in_the_edits_file(library, talks, tmp_path):
    library.add(talks)
    library.collections.add("Story", library.recordings.at(talks / "one.wav").recording, 1, 2)
    library.add(tones.write(talks / "one.wav", (BERT, 5), seed=4))
    assert library.collections.get("Story").absent == 1
    library.history.undo()
    library.export_edits(tmp_path / "edits.json")
    assert "Story" not in (tmp_path / "edits.json").read_text("utf-8")


def test_a_saved_search_follows_a_new_name_however_it_spelt_the_old(library, story):
    library.searches.save("Mine", Filter(collection="harbour"))
    library.collections.rename("Harbour", "Port")
    assert len(library.find(library.searches.all()["Mine"])) == 3

"""From a dropped folder of real recordings to sound and files, by mouse and keyboard."""

import csv

import soundfile

from benchmarks.window import samples
from organizer.engine.audio.source import Source
from organizer.engine.timeline import Segment, crop, labelled, total


def second_of(path, segment):
    middle = (segment.start + segment.end) / 2
    return Source(path).mono(middle - 0.5, middle + 0.5)


def share(spans, truth, wanted):
    """How much of the spans' time lies in parts whose label is wanted."""
    right = (crop([span], [part for part in truth[span.path] if wanted(part.label)]) for span in spans)
    return sum(map(total, right)) / total(spans)


def speaker_at(user, part):
    middle = (part.start + part.end) / 2
    return max(user.lanes("speaker"), key=lambda lane: total(crop(lane.segments, [part]))), middle


def test_drop_click_find_similar_and_play_a_speaker(corpus, sit_down, capture, tmp_path):
    truth = samples.interviews(tmp_path / "talks", 3, questions=2)
    user = sit_down()
    assert user.sees("Drop a folder")
    user.shot("0-empty")

    user.drop(tmp_path / "talks")
    assert user.window.tree.item("Folders", "talks")
    assert user.column(user.browser.recordings) == [path.name for path in truth]

    path, parts = next(iter(truth.items()))
    user.open(path.name)
    host, middle = speaker_at(user, parts[0])
    user.click(user.timeline.lanes, user.at(middle, host))
    user.press("Find similar")
    nearest = user.window.similar.matches.items[:3]
    assert len(nearest) == 3
    assert share(nearest, truth, lambda label: label == "host") > 0.8
    user.hear_out()

    capture.clear()
    user.choose("People", host.title)
    user.hear_out()
    for part in parts:
        assert (capture.likeness(second_of(path, part)) > 0.9) == (part.label == "host")


def test_name_the_host_play_the_guests_and_export_one(corpus, sit_down, capture, tmp_path):
    truth = samples.interviews(tmp_path / "Interviews", 30)
    user = sit_down()
    user.drop(tmp_path / "Interviews")
    user.shot("1-imported")

    user.keys("Ctrl+2")
    cards = user.window.people.cards
    row = max(range(len(cards.people)), key=lambda row: cards.people[row].recordings)
    user.keys("Home", *["Right"] * row, "F2")
    user.shot("1-naming")
    user.answer("Host")
    assert cards.people[0].name == "Host"
    assert cards.people[0].recordings >= 27
    user.shot("1-people")

    user.right_click(user.window.tree.viewport(), user.branch("People", "Host"), "Show everyone else")
    capture.clear()
    user.press("Play all")
    user.hear_out()
    played = user.playback.queue.spans
    assert len({span.path for span in played}) == 30
    assert share(played, truth, lambda label: label != "host") > 0.9
    last = max(truth)
    assert capture.likeness(second_of(last, truth[last][1])) > 0.9
    user.shot("1-guests")

    capture.hold()
    guest = user.browser.moments.items[0]
    user.click_cell(user.browser.moments, 0)
    lane = next(lane for lane in user.lanes("speaker") if lane.person == guest.person)
    user.right_click(user.timeline.lanes, user.timeline.lanes.centre_of(lane), "Export all that they say…")
    answers = user.dialog.ticks.items
    assert share(answers, truth, lambda label: label == samples.GUESTS[0]) > 0.9
    user.shot("1-export")
    user.export_to(tmp_path / "answers")
    assert abs(soundfile.info(tmp_path / "answers.wav").duration - total(answers)) < 0.5 * len(answers)
    with (tmp_path / "answers sources.csv").open(encoding="utf-8-sig") as sources:
        assert len(list(csv.DictReader(sources))) == len(answers) > 1


def test_find_every_laugh_and_star_three(corpus, sound_model, sit_down, capture, tmp_path):
    truth = samples.family(tmp_path / "Family", 3)
    samples.family(tmp_path / "Neighbours", 4)
    for path in sorted((tmp_path / "Neighbours").iterdir())[:3]:
        path.unlink()
    user = sit_down()
    user.drop(tmp_path / "Family", tmp_path / "Neighbours")

    user.choose("Folders", "Family")
    user.branch("Sounds", "people")
    user.choose("Sounds", "people", "laughter")
    user.hear_out()
    laughs = user.browser.moments.items
    real = [(path, part) for path, parts in truth.items() for part in labelled(parts, "laughter")]
    assert sum(any(hit.path == path and hit.overlap(part) for hit in laughs) for path, part in real) >= 4
    assert share(laughs, truth, lambda label: label == "laughter") > 0.8

    user.click_cell(user.browser.moments, 0, column=0)
    user.click_cell(user.browser.moments, 1)
    user.keys("Ctrl+D", "Down", "*")
    user.shot("2-laughs")
    user.choose("Starred")
    times = [
        {(span.path, round(span.start, 1)) for span in spans} for spans in (user.browser.moments.items, laughs[:3])
    ]
    assert times[0] == times[1]
    user.shot("2-starred")


def test_mark_a_bird_find_the_others_teach_it_and_export_the_labels(corpus, sound_model, sit_down, capture, tmp_path):
    truth = samples.field(tmp_path / "Field", 8)
    [(path, parts)] = truth.items()
    calls = labelled(parts, "crow")
    user = sit_down()
    user.drop(path.parent)
    user.open(path.name)

    user.mark(calls[0].start, calls[0].end)
    user.press("Find similar")
    similar = user.window.similar
    assert sum(total(crop([span], calls[1:])) > 1 for span in similar.matches.items[:5]) >= 2
    assert user.timeline.view.matches
    user.shot("3-similar")

    row = next(row for row, span in enumerate(similar.matches.items) if total(crop([span], calls)) > span.duration / 2)
    user.click_cell(similar.matches, row, column=1)
    user.press("Teach…")
    user.answer("marsh crow")
    assert user.lanes("sound")[0].title == "marsh crow"
    user.shot("3-taught")

    user.press("Export…", user.browser)
    user.type("Audacity")
    user.shot("3-export")
    user.export_to(tmp_path / "crows")
    rows = [line.split("\t") for line in (tmp_path / "crows.txt").read_text().splitlines()]
    labels = [Segment(float(start), float(end)) for start, end, text in rows if "marsh crow" in text]
    assert len(labels) == len(rows)
    assert sum(any(label.overlap(call) for label in labels) for call in calls) >= 5
    assert total(crop(labels, calls)) > 0.7 * total(labels)

"""The picture of a video is that of the sound: where a beep is heard, the frame that was filmed with it is seen."""

from fractions import Fraction

import av
import numpy as np
import pytest
from av.stream import Disposition

from organizer.engine.audio.errors import UnreadableAudio
from organizer.engine.audio.source import Source
from organizer.engine.video.decode import Decoder
from organizer.engine.video.source import Video
from tests.media import beep_times, beeps, encode
from tests.videos import HEIGHT, WIDTH, film, number_of, steady

KINDS = [
    ("mp4", "libx264"),
    ("mov", "mjpeg"),
    ("mkv", "libx264"),
    ("webm", "libvpx-vp9"),
    ("avi", "mpeg4"),
    ("avi", "libx264"),
    ("flv", "libx264"),
    ("ts", "libx264"),
    ("mpg", "mpeg2video"),
]


def seen(video, time):
    frame = video.at(time)
    assert frame.start <= time < frame.end
    return number_of(video.pixels(frame, WIDTH, HEIGHT))


def at_beeps(path):
    """Latest first, so that each is a seek, and then in order."""
    video, times = Video(path), beep_times(Source(path).mono())
    backwards = [seen(video, time) for time in times[::-1]]
    assert [seen(video, time) for time in times] == backwards[::-1]
    return backwards[::-1]


@pytest.mark.parametrize(("suffix", "codec"), KINDS)
def test_any_order_of_steps_and_seeks_gives_the_frame_of_each_time(tmp_path, suffix, codec):
    path = film(tmp_path / f"a.{suffix}", steady(9), beeps(9, [1]), codec=codec)
    [beep], video, random = beep_times(Source(path).mono()), Video(path), np.random.default_rng(0)
    numbers = [*range(225), *random.integers(0, 225, 30), *np.cumsum(random.integers(-2, 9, 40)).clip(0, 224)]
    errors = {seen(video, beep - 1 + (number + 0.5) / 25) - number for number in numbers}
    assert max(map(abs, errors)) <= (suffix == "mpg")  # small frames share a stamp there, so theirs are guessed
    assert (seen(video, 0), seen(video, 60)) == (0, 224)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
@pytest.mark.parametrize(("picture", "sound"), [(0, 1.2), (1.2, 0), (100, 100.4)])
def test_streams_that_start_at_different_times(tmp_path, suffix, picture, sound):
    marks = [picture - sound + (number + 0.2) / 25 for number in (40, 101)]
    path = film(tmp_path / f"a.{suffix}", steady(6, start=picture), beeps(6, marks), start=sound)
    assert at_beeps(path) == [40, 101]


def test_what_an_edit_list_cuts_off_is_not_shown(tmp_path):
    path = film(tmp_path / "trimmed.mp4", steady(5, start=-1.2), beeps(5, [2.02, 4.02]), start=-1.2)
    assert at_beeps(path) == [50, 100]
    assert seen(Video(path), 0) == 30


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_a_variable_frame_rate(tmp_path, suffix):
    random = np.random.default_rng(1)
    times = np.cumsum([0, *random.choice([0.01, 0.033, 0.1, 4.0], 79, p=[0.3, 0.4, 0.27, 0.03])])
    path = film(tmp_path / f"a.{suffix}", times, beeps(times[-1] + 1, [0.5]), gop=20)
    [beep], video = beep_times(Source(path).mono()), Video(path)
    numbers = [*range(79), *random.permutation(79)]
    assert [seen(video, beep - 0.5 + times[n : n + 2].mean()) for n in numbers] == numbers


@pytest.mark.parametrize(("suffix", "codec"), [("ts", "libx264"), ("mpg", "mpeg2video"), ("mp4", "libx264")])
def test_files_joined_end_to_end_follow_their_sound(tmp_path, suffix, codec):
    """The sound of each is longer than its picture, as a camcorder's is."""
    takes = [
        film(tmp_path / f"{n}.{suffix}", steady(6), beeps(6.3, [1.01, 5.01], seed=n), codec=codec, first=200 * n)
        for n in range(3)
    ]
    (path := tmp_path / f"joined.{suffix}").write_bytes(b"".join(take.read_bytes() for take in takes))
    assert at_beeps(path) == [25, 125, 225, 325, 425, 525]


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_phone_held_any_way_up_is_shown_upright(tmp_path, degrees, mirrored):
    path = film(
        tmp_path / "phone.mp4",
        steady(1),
        beeps(1, []),
        stored=lambda pixels: np.rot90(pixels[:, :: -1 if mirrored else 1], -degrees // 90),
        prepare=lambda stream: stream.set_display_rotation(degrees, hflip=mirrored),
    )
    video = Video(path)
    pixels = video.pixels(video.at(0.5), 320, 320)
    assert (pixels.shape, number_of(pixels)) == ((192, 320, 3), 12)


def test_pixels_that_are_not_square(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(2)

    video = Video(film(tmp_path / "a.mp4", steady(1), beeps(1, []), stored=lambda p: p[:, ::2], prepare=widen))
    assert video.pixels(video.at(0), 400, 400).shape == (240, 400, 3)


def test_cover_art_is_no_video(tmp_path):
    def attach(stream):
        stream.disposition = Disposition.attached_pic

    files = [
        encode(tmp_path / "plain.wav", beeps(1, [])),
        film(tmp_path / "song.flac", [0], beeps(1, []), codec="png", prepare=attach),
        film(tmp_path / "song.mp4", [0], beeps(1, []), codec="mjpeg", prepare=attach),
        film(tmp_path / "unmarked.mkv", [0], beeps(1, []), codec="mjpeg"),
        film(tmp_path / "video.mkv", steady(1), beeps(1, []), codec="mjpeg"),
    ]
    assert [Video(path).moves for path in files] == [False, False, False, False, True]


@pytest.mark.parametrize("codec", ["libx264", "mjpeg"])
def test_a_decoder_at_a_quarter_of_real_time_drops_frames_and_is_never_a_keyframe_behind(tmp_path, monkeypatch, codec):
    video = Video(film(tmp_path / "a.mov", steady(20), beeps(20, []), codec=codec))
    now, decode = 0.0, Decoder._decode_next

    def slowly(*arguments):
        nonlocal now
        now += 4 / 25
        return decode(*arguments)

    monkeypatch.setattr(Decoder, "_decode_next", slowly)
    shown = []
    while (asked := now) < 19:
        frame = video.at(asked, lambda: now > asked + 0.25)  # noqa: B023
        shown.append(number_of(video.pixels(frame, WIDTH, HEIGHT)))
        assert abs(asked - shown[-1] / 25) <= 2
        now += 0.01
    assert shown == sorted(shown) and len(set(shown)) > 20


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_the_picture_comes_back_after_damage(tmp_path, suffix):
    path = film(tmp_path / f"a.{suffix}", steady(8), beeps(8, []))
    with av.open(path) as file:
        places = [(packet.pos, packet.size) for packet in file.demux(video=0) if packet.size][48:70]
    data = bytearray(path.read_bytes())
    for at, size in places:
        first = at + (40 if suffix == "ts" else 8)
        data[first : at + size] = np.random.default_rng(at).bytes(max(at + size - first, 0))
    path.write_bytes(data)
    video = Video(path)
    for time in np.arange(0, 7, 0.04):
        video.at(time)
    assert seen(video, 7.03) == 175


def test_a_playlist_is_not_followed_to_the_video_that_it_names(tmp_path):
    film(tmp_path / "other.ts", steady(1), beeps(1, []))
    (path := tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.ts\n")
    with pytest.raises(UnreadableAudio):
        Video(path)

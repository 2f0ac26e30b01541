"""A pause that was never sent is silence of its own length, and no damage."""

import av
import numpy as np
import pytest

from organizer.engine.audio.source import Source
from organizer.engine.audio.timing import pauses
from tests.audio.talk import RATE, amr, analysed, ffmpeg, hiss, talk


@pytest.mark.parametrize("suffix", ["amr", "3gp"])
@pytest.mark.parametrize("band", ["nb", "wb"])
def test_amr_keeps_its_first_and_last_pause(tmp_path, band, suffix):
    (path := tmp_path / "bare.amr").write_bytes(amr(band, 0, 2, 3, 4, 1, 5))
    path = ffmpeg(tmp_path / f"a.{suffix}", "-c copy", path)
    samples, warnings = analysed(path)
    assert (len(samples) / RATE, warnings) == (15, [])
    sounding = [second for second in range(15) if samples[second * RATE + 800 :][: RATE - 1600].std() > 1e-4]
    assert sounding == [2, 3, 4, 9]
    assert len(Source(path).mono(12, 20)) == 3 * RATE


def test_amr_frames_may_share_a_packet():
    codec = av.CodecContext.create("amrnb", "r")
    codec.sample_rate, codec.layout = 8000, "mono"
    assert sum(frame.samples for frame in pauses.decoder(codec)(av.Packet(amr("nb", 1, 1, 1)[6:]))) == 3 * 8000


def thinned(path, samples, dropped, options=""):
    """Without the packets of 20 ms whose number `n` makes the expression true."""
    whole = ffmpeg(path.with_name("whole.webm"), "-c:a libopus", samples)
    expression = dropped.replace(",", r"\\,")
    return ffmpeg(path, f"-c copy -bsf:a noise=drop={expression} {options}", whole)


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize(("suffix", "options"), [("webm", ""), ("opus", ""), ("ogg", "-page_duration 20000")])
def test_opus_sends_one_packet_in_twenty(tmp_path, suffix, options, noise):
    samples = talk(12, spans=[(0, 4), (9, 12)]) + hiss(12, noise)
    heard, warnings = analysed(
        thinned(tmp_path / f"a.{suffix}", samples, "between(n,210,445)*gt(mod(n,20),0)", options)
    )
    assert (len(heard) / RATE, warnings) == (pytest.approx(12, abs=0.03), [])
    words = samples[10 * RATE : 11 * RATE]
    assert np.correlate(heard[10 * RATE - 160 : 11 * RATE + 160], words).max() / (words @ words) > 0.8


def test_a_muted_microphone_sends_nothing(tmp_path):
    path = thinned(tmp_path / "a.webm", talk(12, spans=[(0, 4), (9, 12)]), "between(n,210,445)")
    assert analysed(path)[1] == []


@pytest.mark.parametrize(("last", "lost"), [(119, "0.30 s"), (254, "3.0 s")])
def test_packets_lost_in_the_middle_of_a_word_are_reported(tmp_path, last, lost):
    path = thinned(tmp_path / "a.webm", talk(8), f"between(n,105,{last})")
    assert analysed(path)[1] == [f"has {lost} damaged or missing, left silent, at 0:02"]

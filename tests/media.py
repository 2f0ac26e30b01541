"""Audio that tests make for themselves, in any format that PyAV can write."""

import struct
from fractions import Fraction

import av
import numpy as np
import soundfile

CODECS = {
    "wav": "pcm_s16le",
    "aiff": "pcm_s16be",
    "caf": "pcm_s24le",
    "w64": "pcm_s16le",
    "flac": "flac",
    "wv": "wavpack",
    "mp3": "libmp3lame",
    "mp2": "mp2",
    "aac": "aac",
    "ac3": "ac3",
    "m4a": "aac",
    "mp4": "aac",
    "mov": "alac",
    "opus": "libopus",
    "webm": "libopus",
    "mkv": "flac",
    "wma": "wmav2",
    "avi": "pcm_s16le",
    "flv": "aac",
    "ts": "aac",
    "mpg": "mp2",
}
PICTURES = {"mp4": "mpeg4", "mov": "mpeg4", "mkv": "mpeg4", "avi": "mpeg4", "ts": "mpeg2video", "mpg": "mpeg2video"}


def beep(rate):
    """A tenth of a second of rising pitch, which can be placed to the sample."""
    time = np.arange(rate // 10) / rate
    return 0.5 * np.hanning(len(time)) * np.sin(2 * np.pi * (400 + 12_000 * time) * time)


def beeps(seconds, times, rate=48_000, seed=0):
    """Beeps over faint noise."""
    samples = np.random.default_rng(seed).normal(0, 0.003, round(seconds * rate))
    for time in times:
        samples[round(time * rate) :][: rate // 10] += beep(rate)
    return samples.astype(np.float32)


def beep_times(samples, rate=16_000):
    """Where beeps of at least half the usual level start."""
    pattern = beep(rate)
    size = 1 << (len(samples) + len(pattern)).bit_length()
    match = np.abs(np.fft.irfft(np.fft.rfft(samples, size) * np.fft.rfft(pattern, size).conj())) / (pattern @ pattern)
    found = []
    while match[at := int(match.argmax())] > 0.5:
        found.append(at / rate)
        match[max(0, at - rate // 10) : at + rate // 10] = 0
    return sorted(found)


def encode(
    path, *tracks, rate=48_000, codec=None, start=0.0, stamp=None, options=None, tags=None, languages=(), variable=False
):
    """Each track is (n,) or (channels, n). Video formats get a picture from time zero, and the sound from `start`.

    `stamp(seconds)` gives the time written on the packet that belongs at `seconds`.
    """
    suffix = path.suffix[1:]
    if suffix == "ogg":  # PyAV's wheels have no sound Vorbis encoder
        soundfile.write(path, np.transpose(tracks[0]), rate)
        return path
    with av.open(path, "w", options=options or {}) as file:
        file.metadata.update(tags or {})
        streams = []
        for samples in map(np.atleast_2d, tracks):
            stream = file.add_stream(codec or CODECS[suffix], rate, layout=("mono", "stereo")[len(samples) - 1])
            stream.codec_context.bit_rate = 64_000
            if stream.codec_context.name == "aac":  # PyAV 19's default coder hangs on a sound that follows silence
                stream.codec_context.options = {"aac_coder": "twoloop"}
            if variable:
                stream.codec_context.qscale, stream.codec_context.options = True, {"global_quality": "700"}
            streams.append((stream, samples))
        for (stream, _), language in zip(streams, languages, strict=False):
            stream.metadata["language"] = language
        packets = _picture(file, PICTURES[suffix], start + np.shape(tracks[0])[-1] / rate) if suffix in PICTURES else []
        for stream, samples in streams:
            layout = stream.codec_context.layout.name
            frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32), "fltp", layout)
            frame.rate, frame.time_base, frame.pts = rate, Fraction(1, rate), round(start * rate)
            encoded = stream.encode(frame) + stream.encode(None)
            if suffix == "mp3":
                _declare_delay(encoded[0], frame.pts - encoded[0].pts)
            for packet in encoded:
                if stamp:
                    packet.pts = packet.dts = round(stamp(float(packet.pts * packet.time_base)) / packet.time_base)
                packets.append(packet)
        file.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base if packet.size else np.inf))
    return path


def chunk(name, body):
    """Of a RIFF file."""
    return name + struct.pack("<I", len(body)) + body + bytes(len(body) % 2)


def _declare_delay(first, samples):
    """PyAV 19 spreads the encoder's delay over two short packets, and writes only the first part into the header."""
    skipped = first.get_sidedata("skip_samples")
    skipped.update(samples.to_bytes(4, "little") + bytes(skipped)[4:])
    first.set_sidedata(skipped)


def _picture(file, codec, seconds):
    stream = file.add_stream(codec, 25, width=16, height=16)
    frame = av.VideoFrame.from_ndarray(np.zeros((24, 16), np.uint8), "yuv420p")
    packets = []
    for frame.pts in range(round(seconds * 25)):
        packets += stream.encode(frame)
    return packets + stream.encode(None)

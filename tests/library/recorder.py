"""What recorders and editors put into a file beside the sound, and subtitles to put beside the file."""

import struct

import soundfile

from organizer.engine.grid import RATE
from organizer.library.exchange.exports.labels import cue_time
from tests.media import chunk


def append(path, *chunks):
    data = bytearray(path.read_bytes() + b"".join(chunks))
    if data.startswith(b"RIFF"):
        data[4:8] = struct.pack("<I", len(data) - 8)
    else:
        data[20:28] = struct.pack("<Q", len(data) - 8)
    path.write_bytes(data)
    return path


def cue_chunks(*cues, rate=RATE, coding="utf-8"):
    """Each is a start, an end and a text."""
    points, texts = struct.pack("<I", len(cues)), b"adtl"
    for number, (start, end, text) in enumerate(cues, 1):
        points += struct.pack("<II4sIII", number, 0, b"data", 0, 0, round(start * rate))
        texts += chunk(b"labl", struct.pack("<I", number) + text.encode(coding) + b"\0") if text else b""
        if end > start:
            texts += chunk(b"ltxt", struct.pack("<II4s8x", number, round((end - start) * rate), b"rgn "))
    return chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"recorder\0")), chunk(b"cue ", points), chunk(b"LIST", texts)


def slate(scene, take, note, more=""):
    fields = f"<SCENE>{scene}</SCENE><TAKE>{take}</TAKE><SPEED><NOTE>25 fps</NOTE></SPEED><NOTE>{note}</NOTE>{more}"
    return chunk(b"iXML", f'<?xml version="1.0" encoding="UTF-8"?>\n<BWFXML>{fields}</BWFXML>'.encode() + bytes(40))


def subtitle(path, *cues, coding="utf-8"):
    """Each is a start, an end and a text."""
    vtt = path.suffix.lower() == ".vtt"
    blocks = ["WEBVTT"] * vtt
    for number, (start, end, text) in enumerate(cues, 1):
        times = f"{cue_time(start)} --> {cue_time(end)}"
        blocks.append(f"{number}\n{times if vtt else times.replace('.', ',')}\n{text}")
    path.write_bytes(("\n\n".join(blocks) + "\n").encode(coding))
    return path


def with_bext(path, description, since_midnight):
    fields = description, b"Zoom F6", b"", b"2024-03-17", b"10:00:00", since_midnight, 1
    bext = chunk(b"bext", struct.pack("<256s32s32s10s8sQH", *fields).ljust(602, b"\0"))
    path.write_bytes(chunk(b"RIFF", b"WAVE" + bext + path.read_bytes()[12:]))
    return path


def retag(path):
    samples, rate = soundfile.read(path, dtype="int16")
    with soundfile.SoundFile(path, "w", rate, 1) as file:
        file.title = "Harbour interview"
        file.write(samples)

"""What the header of an MP3 or ADTS frame says of its length in time."""

from functools import cache

_MPEG_RATES = (44_100, 48_000, 32_000)
_MPEG_DIVISORS = {3: 1, 2: 2, 0: 4}  # of the rate, for MPEG 1, 2 and 2.5
_ADTS_RATES = (96_000, 88_200, 64_000, 48_000, 44_100, 32_000, 24_000, 22_050, 16_000, 12_000, 11_025, 8_000, 7_350)


@cache
def frame_seconds(second: int, third: int) -> float:
    """From the two bytes that follow a frame's first, which is all ones. 0 if they are no header."""
    version, layer = second >> 3 & 3, 4 - (second >> 1 & 3)
    if second & 0xF6 == 0xF0:
        rate = third >> 2 & 15
        return 1024 / _ADTS_RATES[rate] if rate < len(_ADTS_RATES) else 0.0
    rate, bit_rate = third >> 2 & 3, third >> 4
    if second < 0xE0 or version == 1 or layer == 4 or rate == 3 or bit_rate in (0, 15):
        return 0.0
    samples = 384 if layer == 1 else 576 if layer == 3 and version != 3 else 1152
    return samples * _MPEG_DIVISORS[version] / _MPEG_RATES[rate]

"""Which files are taken for recordings, by their names."""

from pathlib import PurePath

_AUDIO = (
    ".3ga .aac .ac3 .aif .aifc .aiff .amr .ape .au .awb .bwf .caf .dsf .dss .dts .eac3 .flac .gsm .m4a .m4b .m4r .mka "
    ".mp2 .mp3 .mpga .oga .ogg .oma .opus .qcp .qta .ra .rf64 .spx .tta .voc .w64 .wav .wave .weba .wma .wv"
)
_VIDEO = ".3g2 .3gp .asf .avi .dv .flv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .mxf .ogv .ts .vob .webm .wmv"
SUFFIXES = frozenset(f"{_AUDIO} {_VIDEO}".split())
_PASSED_OVER = ("._", ".trashed-", ".pending-")


def is_media(path: PurePath) -> bool:
    """Named like audio or video, and neither a companion file of macOS nor one that Android has binned or not done."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(_PASSED_OVER)

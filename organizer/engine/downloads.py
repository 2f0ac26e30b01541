"""The pretrained models: one cache for all libraries, filled from the hub or from a folder that the user chooses."""

import hashlib
import io
import json
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import platformdirs

Progress: TypeAlias = Callable[[str, int, int], None]
"""Told a model's title, the bytes fetched and the bytes in all. It may raise, to end the download."""

QUICK_FAILURE = 2.0
"""Seconds. Having no network shows this fast, so the next run may as well look again."""
REST_AFTER_SLOW_FAILURE = 3600.0
REST_AFTER_REFUSAL = 7 * 86_400.0

_USUAL_FOLDER = platformdirs.user_cache_path("audio-organizer", False) / "models"


class ModelError(Exception):
    """A model could not be had. The message is for users."""


class _Refused(ModelError):
    """The hub answered, and will most likely answer the same tomorrow."""


def cache_folder() -> Path:
    return Path(os.environ.get("ORGANIZER_MODELS") or _USUAL_FOLDER)


@dataclass(frozen=True)
class Model:
    name: str
    title: str
    repository: str
    file: str
    size: int
    sha256: str
    convert: Callable[[Path, Path], object] = shutil.copyfile
    """Writes the cache's ONNX file from the published one."""

    @property
    def path(self) -> Path:
        return cache_folder() / f"{self.name}.onnx"

    @property
    def present(self) -> bool:
        return self.path.is_file()

    def is_published_file(self, path: Path) -> bool:
        if not path.is_file() or path.stat().st_size != self.size:
            return False
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256


def _build_encoder(checkpoint: Path, target: Path) -> None:
    from organizer.engine.features import encoder_graph

    encoder_graph.build(checkpoint, target)


WHISPER = Model(
    "whisper-tiny-2",
    "the sound model (Whisper)",
    "openai/whisper-tiny",
    "model.safetensors",
    151_061_672,
    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
    _build_encoder,
)
CAMPLUS = Model(
    "campplus",
    "the voice model (CAM++)",
    "csukuangfj/speaker-embedding-models",
    "3dspeaker_speech_campplus_sv_zh_en_16k-common_advanced.onnx",
    28_281_164,
    "aa3cfc16963a10586a9393f5035d6d6b57e98d358b347f80c2a30bf4f00ceba2",
)
MODELS = (WHISPER, CAMPLUS)


def fetch_missing(
    models: Iterable[Model] = MODELS, *, retry: bool = False, progress: Progress = lambda title, done, size: None
) -> list[str]:
    """Download what the cache lacks, and return a notice for each failure that the user has not yet been told of.

    A model that failed is left alone for a while, so that it does not slow every run. `retry` is for when the
    user asks: it tries at once, and reports every failure.
    """
    notices = []
    for model in models:
        if model.present or not (retry or _due(model)):
            continue
        client = _hub_client()  # a slow import must not pass for a slow failure
        started = time.time()
        try:
            _download(model, client, progress)
        except ModelError as error:
            if retry or not _failure(model).exists():
                notices.append(f"Could not download {model.title}: {error}. Carrying on without it.")
            rest = REST_AFTER_SLOW_FAILURE * (time.time() - started > QUICK_FAILURE)
            _postpone(model, REST_AFTER_REFUSAL if isinstance(error, _Refused) else rest)
    return notices


def install_from(folder: Path, models: Iterable[Model] = MODELS) -> list[Model]:
    """Fill the cache from published files, under any names, in a folder. Returns the models that it held."""
    found = []
    for model in models:
        if source := next(filter(model.is_published_file, folder.glob(f"**/*{Path(model.file).suffix}")), None):
            with _workspace() as workspace:
                _install(model, source, Path(workspace))
            found.append(model)
    if not found:
        wanted = " or ".join(f"{model.file} from {model.repository}" for model in models)
        raise ModelError(f"{folder} holds no intact copy of {wanted}")
    return found


def _workspace() -> tempfile.TemporaryDirectory[str]:
    cache_folder().mkdir(parents=True, exist_ok=True)
    for left in cache_folder().glob("partial-*"):  # by a run that was killed
        with suppress(OSError):
            if left.stat().st_mtime < time.time() - 86_400:
                shutil.rmtree(left)
    return tempfile.TemporaryDirectory(prefix="partial-", dir=cache_folder(), ignore_cleanup_errors=True)


def _install(model: Model, source: Path, workspace: Path) -> None:
    model.convert(source, converted := workspace / "converted")
    with converted.open("r+b") as file:
        os.fsync(file.fileno())
    converted.replace(model.path)
    _failure(model).unlink(missing_ok=True)


def _endpoint() -> str | None:
    return os.environ.get("HF_ENDPOINT")


def _failure(model: Model) -> Path:
    return model.path.with_suffix(".failed")


def _postpone(model: Model, seconds: float) -> None:
    with suppress(OSError):  # an unwritable cache may be the very failure
        _failure(model).write_text(json.dumps([_endpoint(), time.time() + seconds]), "utf-8")


def _due(model: Model) -> bool:
    try:
        endpoint, next_try = json.loads(_failure(model).read_text("utf-8"))
    except (OSError, ValueError):
        return True
    return endpoint != _endpoint() or time.time() >= next_try


def _hub_client() -> Callable[..., Any]:
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # both are read on import
    os.environ["HF_HUB_DISABLE_XET"] = "1"  # its native client cannot be stopped from a progress report
    from huggingface_hub import constants, hf_hub_download, logging

    constants.DOWNLOAD_CHUNK_SIZE = 2**18  # the default reports progress, and so can stop, only every 10 MB
    logging.set_verbosity_error()
    return hf_hub_download


def _download(model: Model, client: Callable[..., Any], progress: Progress) -> None:
    from tqdm import tqdm

    stopped: list[Exception] = []

    class Reporter(tqdm):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options | {"file": io.StringIO(), "disable": False})

        def update(self, n: float | None = 1) -> None:
            super().update(n)
            try:
                progress(model.title, int(self.n), model.size)
            except Exception as stop:
                stopped.append(stop)
                raise

    try:
        with _workspace() as workspace:
            # Forcing it makes an unreachable hub fail at once, not after half a minute of retries.
            source = client(
                model.repository,
                model.file,
                local_dir=workspace,
                endpoint=_endpoint(),
                token=False,
                force_download=True,
                tqdm_class=Reporter,
            )
            if not model.is_published_file(Path(source)):
                raise ModelError("the file that arrived is not the published one")
            _install(model, Path(source), Path(workspace))
    except Exception as error:  # the hub's client lets through those of whichever HTTP library it uses
        if stopped or isinstance(error, ModelError):
            raise
        raise _explained(error.__cause__ if isinstance(error, ValueError) and error.__cause__ else error) from error


def _explained(error: BaseException) -> ModelError:
    if status := getattr(getattr(error, "response", None), "status_code", None):
        kind = _Refused if status in (401, 403, 404, 410, 451) else ModelError
        return kind(f"the hub answered with status {status}")
    if isinstance(error, OSError) and error.strerror:
        return ModelError(f"{cache_folder()} cannot be written ({error.strerror})")
    return ModelError("the hub could not be reached, or the connection broke")

"""The hashes of an import's files. The first is taken on another core while the engine loads, which keeps one busy."""

from concurrent.futures import Future, ThreadPoolExecutor

from organizer.library.db.store import Pace
from organizer.library.ingest.walk import Seen, look
from organizer.library.paths import stored_path
from organizer.library.results import identity

EARLY_BYTES = 500_000_000
"""A larger file is not read before it is known to be audio."""


class Digests:
    def __init__(self, pace: Pace) -> None:
        self._pace = pace
        self._early: dict[Seen, Future[str]] = {}

    def begin(self, path: bytes) -> None:
        if (file := look(path)) and file.size <= EARLY_BYTES:
            pool = ThreadPoolExecutor(1)
            self._early[file] = pool.submit(identity.content_digest, stored_path(path), self._pace)
            pool.shutdown(wait=False)

    def of(self, file: Seen, pace: Pace) -> str:
        """What was begun is of no use for a file that has changed since."""
        early = self._early.pop(file, None)
        return early.result() if early else identity.content_digest(stored_path(file.path), pace)

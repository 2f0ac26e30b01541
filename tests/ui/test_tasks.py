import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from organizer.ui.core.tasks import Tasks, nothing
from organizer.ui.shell import app


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a niceness for each thread")
def test_background_work_and_its_threads_give_way_and_later_jobs_do_not():
    def niceness():
        return os.getpriority(os.PRIO_PROCESS, 0)

    def work():
        with ThreadPoolExecutor(1) as pool:
            seen["background"] = pool.submit(niceness).result()

    application, usual, seen = app.application(), niceness(), {}
    tasks = Tasks()
    tasks.background(work, lambda _: tasks.job(lambda: seen.update(job=niceness())), nothing)
    while tasks.pending:
        application.processEvents()
    assert tasks.close(60)
    assert seen == {"background": max(10, usual), "job": usual} and niceness() == usual

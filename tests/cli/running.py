"""The command line, run in this process."""

import json

from organizer import cli


def runner(capsys, library, *, with_messages=False):
    """A function that runs a command, checks its exit status, and gives what it printed, parsed if that is JSON.

    Standard error is kept as the function's `err`, and with `with_messages` it follows text that is given back.
    """

    def run(*words, status=0):
        outcome = cli.main(["--library", library, "--offline", *words])
        out, run.err = capsys.readouterr()
        assert outcome == status, run.err
        return json.loads(out) if "--json" in words else out + run.err * with_messages

    return run

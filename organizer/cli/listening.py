"""Commands that go by how things sound."""

import argparse
import math
from argparse import Namespace
from pathlib import Path
from typing import Any

from organizer.cli.arguments import DONE, PROBLEMS, Commands, add_filters, add_span, count, filter_of, path
from organizer.cli.output import clock, counted, plain, print_json, print_table, tell
from organizer.library import BadRequest, Filter, Library
from organizer.library.paths import absolute

NEAREST = 10


def declare(commands: Commands) -> None:
    finding = commands.add("similar", similar, json=True)
    finding.add_argument("files", type=path, nargs="+", metavar="FILE", help="need not be in the library")
    add_span(finding)
    reach = finding.add_mutually_exclusive_group()
    reach.add_argument("-k", type=count, metavar="N", help=f"the N nearest recordings; default: {NEAREST}")
    reach.add_argument("--within", type=_distance, metavar="D", help="all that are no further than this")
    finding.add_argument("--same-class", action="store_true", help="keep to the query's class")
    finding.add_argument("--by", choices=("auto", "voice", "sound"), default="auto", help="what is to be the same")
    finding.add_argument("--every-span", action="store_true", help="not only the best span of each recording")
    add_filters(finding)


def _distance(text: str) -> float:
    try:
        if 0 <= float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a distance, which is a number from 0 up")


def similar(library: Library, arguments: Namespace) -> int:
    """the recordings that sound most like each FILE, nearest first"""
    if arguments.end is not None and arguments.end <= (arguments.start or 0.0):
        raise BadRequest("--end must come after --start.")
    wanted, left_out = filter_of(library, arguments), set[int]()
    answers = [_answer(library, arguments, file, wanted, left_out) for file in arguments.files]
    if arguments.json:
        print_json(answers)
    for answer in answers:
        if answer["problem"]:
            tell(f"{answer['query']} {answer['problem']}")
        elif not arguments.json:
            print(plain(answer["query"]))
            rows = ((f"{m['distance']:.3f}", clock(m["start"]), clock(m["end"]), m["path"]) for m in answer["matches"])
            print_table(rows, indent="  ")
    if left_out:
        tell(
            f"Left out {counted(len(left_out), 'recording')} that other models analysed: see `organizer analyse-again`."
        )
    return PROBLEMS if any(answer["problem"] for answer in answers) else DONE


def _answer(library: Library, arguments: Namespace, file: Path, wanted: Filter, left_out: set[int]) -> dict[str, Any]:
    from organizer.engine.audio.errors import UnreadableAudio
    from organizer.library.matches import Query

    answer = {"query": str(absolute(file)), "matches": [], "problem": None}
    try:
        query = Query(
            library.similar.example(file, arguments.start or 0.0, arguments.end),
            by=arguments.by,
            same_class=arguments.same_class,
            count=arguments.k or (NEAREST if arguments.within is None else None),
            within=arguments.within,
            filter=None if wanted == Filter() else wanted,
            every_span=arguments.every_span,
        )
        found = library.similar.find(query)
    except UnreadableAudio as error:
        return answer | {"problem": str(error)}
    left_out.update(found.left_out)
    matches = [
        {"path": str(one.path), "start": round(one.start, 3), "end": round(one.end, 3), "distance": one.distance}
        for one in found.matches
    ]
    return answer | {"matches": matches}

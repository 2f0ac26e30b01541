"""The rules of the layout that import-linter cannot state."""

import graphlib
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import grimp

ROOT = Path(__file__).parents[1]
LIBRARY = ROOT / "organizer" / "library"


def test_no_module_imports_itself_by_way_of_others():
    """Imports inside functions and for types count. The package's own names are loaded on first use."""
    graph = grimp.build_graph("organizer", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules - {"organizer"}}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 200


def test_each_table_has_one_module_that_writes_it():
    writers = defaultdict(set)
    for path in LIBRARY.rglob("*.py"):
        if "migrations" not in path.parts and path.stem not in ("schema", "restoring"):
            for table in re.findall(
                r"(?:INTO|UPDATE(?! SET)|DELETE FROM) ([a-z_]+)\b(?! \(\1\))", path.read_text("utf-8")
            ):
                writers[table].add(path.stem)
    assert len(writers) > 25 and {table: own for table, own in writers.items() if len(own) > 1} == {}


def test_the_wheel_has_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]["setuptools"]["packages"]
    found = {".".join(path.parent.relative_to(ROOT).parts) for path in (ROOT / "organizer").rglob("__init__.py")}
    assert set(listed) == found | {"organizer.resources"}


def test_training_does_not_import_benchmarks():
    graph = grimp.build_graph("training", include_external_packages=True, cache_dir=None)
    assert "organizer" in graph.modules and "benchmarks" not in graph.modules


def test_the_shipped_sound_models_can_be_measured_without_the_packages_for_training():
    script = """import sys, benchmarks.papers, benchmarks.sounds.tracks, benchmarks.sounds.unseen
print(*sys.modules.keys() & {"torch", "parselmouth", "tinysoundfont"})"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == []


def test_reading_a_library_loads_neither_numpy_nor_the_decoder(tmp_path):
    script = f"""import sys; from organizer import cli
cli.main(["--library", {str(tmp_path)!r}, "find", "--class", "speech"])
print(sorted(sys.modules.keys() & {{"numpy", "av", "babel", "PySide6"}}))"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, cwd=ROOT).stdout == "[]\n"


def test_an_import_does_not_load_what_only_some_files_need():
    script = "import sys, organizer.library.ingest.workers; print(*sys.modules.keys() & {'scipy.signal', 'sklearn'})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == []

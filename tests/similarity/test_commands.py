import json

import pytest

from organizer.cli import main


@pytest.fixture
def run(empty, capsys):
    def run(*arguments):
        assert main(["--library", str(empty.folder), *map(str, arguments)]) == 0
        return capsys.readouterr()

    return run


def test_similar_says_what_a_match_is_and_when_nothing_is_close(empty, corpus, run, write):
    voice, rain = corpus.clips("test", corpus="librispeech")[0], corpus.clips("test", label="rain")[0]
    empty.add(voice.path, quieter := write("quieter.wav", voice.samples() / 3), rain.path, jobs=1)
    [answer] = json.loads(run("similar", voice.path, "--json").out)
    copy, other = answer["matches"]
    assert (copy["path"], copy["close"], other["close"]) == (str(quieter), True, False)
    assert copy["speakers"][0].startswith("Speaker")
    assert json.loads(run("similar", voice.path, "--close", "--json").out)[0]["matches"] == [copy]
    printed = run("similar", rain.path)
    assert printed.out.count("not close") == 2
    assert printed.err == f"Nothing is close to {rain.path.name}.\n"

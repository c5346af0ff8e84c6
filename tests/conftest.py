import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from click.testing import CliRunner
from filelock import FileLock

from kb import KnowledgeBase
from kb.cli import main
from kb.cli._errors import INTERNAL_ERROR_EXIT_CODE

EXAMPLES = Path(__file__).parent.parent / "examples"
COMMAND = [sys.executable, "-m", "kb.cli"]


@pytest.fixture(scope="session")
def examples_kb(tmp_path_factory):
    """The bundled examples, built once for all of xdist's workers. Tests only read it."""
    root = tmp_path_factory.getbasetemp()
    path = (root.parent if "PYTEST_XDIST_WORKER" in os.environ else root) / "examples.kb"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            assert not KnowledgeBase(path).add(EXAMPLES).errors
    return KnowledgeBase(path)


@pytest.fixture
def kb(tmp_path):
    return KnowledgeBase(tmp_path / "kb")


@pytest.fixture
def write_examples(tmp_path):
    """Writes a JSON Lines file of examples, each given as `words / glosses / translation`."""

    def write_file(name, *examples, language="tur", work="Model-written examples", **fields):
        lines = []
        for example in examples:
            words, glosses, translation = example.split(" / ")
            record = {"words": words.split(), "glosses": glosses.split(), "translation": translation}
            lines.append(json.dumps({"language": language, "work": work, **record, **fields}) + "\n")
        (tmp_path / name).write_text("".join(lines), "utf-8")
        return tmp_path / name

    return write_file


@pytest.fixture(scope="session")
def cli():
    """Runs the command in this process. An internal error fails the test."""

    def run_command(*arguments):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code != INTERNAL_ERROR_EXIT_CODE, result.stderr
        return result

    return run_command


@pytest.fixture(scope="session")
def start():
    """Starts the command in a subprocess."""
    return lambda *arguments, **options: subprocess.Popen([*COMMAND, *map(str, arguments)], text=True, **options)


@pytest.fixture(scope="session")
def serving(start):
    """`with serving("--kb", path) as address` runs a real server on a free loopback port."""

    @contextmanager
    def run_server(*arguments):
        with start("serve", "--port", 0, *arguments, stderr=subprocess.PIPE) as process:
            try:
                stderr_text = ""
                while not (address := re.search(r"Serving (\S+)/ ", stderr_text)):
                    stderr_text += (line := process.stderr.readline())
                    assert line, stderr_text
                yield address[1]
            finally:
                process.terminate()

    return run_server


@pytest.fixture(scope="session")
def server(serving, examples_kb):
    """The address of a server on the bundled examples, without the final slash."""
    with serving("--kb", examples_kb.directory.path) as address:
        yield address

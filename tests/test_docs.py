"""Every code block in the docs runs and gives the output shown, and the reference pages are complete.

CONTRIBUTING.md describes the kinds of block. `UPDATE_DOCS=1 pytest tests/test_docs.py` rewrites outdated output.
"""

import dataclasses
import inspect
import os
import re

import click
import pytest

import kb
from kb.cli import main
from kb.web import Limits
from tests.contracts.docs.code_blocks import (
    FENCED_BLOCK,
    CiStep,
    CommandStep,
    DiagramStep,
    FileStep,
    UntestedBlockError,
    format_expected_output,
    match_output,
    parse_steps,
)
from tests.contracts.docs.page_shell import ROOT_DIRECTORY, PageShell

DOCS_DIRECTORY = ROOT_DIRECTORY / "docs"
PAGES = [
    *(ROOT_DIRECTORY / name for name in ("README.md", "CHANGELOG.md", "CONTRIBUTING.md", "examples/README.md")),
    *sorted(DOCS_DIRECTORY.glob("*.md")),
]
SOURCE_PATH = re.compile(r"(?<=[` ])(?:kb|ingest|ontology|queries|training|benchmarks|tests|\.ci)/[\w./-]*(?=[` ])")

# Members of KnowledgeBase that other modules of the package call, and that are not promised to users.
INTERNAL_MEMBERS = {
    *("iter_records", "preload_engines"),
    *("add_sources", "base", "bind_query", "correct_languages", "create_process_handle", "create_work_directory"),
    *("execute_query", "iter_solutions", "list_sources", "select_cached"),
}

for_each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT_DIRECTORY)))


@pytest.fixture(scope="module")
def docs_kb_path(examples_kb):
    return examples_kb.directory.path


def run_steps(steps, shell, kb_path):
    """Run `steps`, and yield each command whose output differs from the expected one, with its actual output."""
    for step in steps:
        match step:
            case FileStep(name, content):
                (shell.directory / name).parent.mkdir(parents=True, exist_ok=True)
                (shell.directory / name).write_text(content, "utf-8")
            case CiStep(commands):
                ci_script = (ROOT_DIRECTORY / ".ci" / "run").read_text("utf-8")
                assert [command for command in commands if command not in ci_script] == []
            case DiagramStep(prefixed_names):
                graph = kb.KnowledgeBase(kb_path)
                query = "ASK {{ {{ ?subject {0} ?object }} UNION {{ ?subject a {0} }} }}"
                assert [name for name in prefixed_names if not graph.query(query.format(name))] == []
            case CommandStep(command, expected_output):
                output = shell.start_server(command) if step.is_server else shell.run_command(command)
                if not match_output(expected_output, output):
                    yield step, output


def split_sections(page):
    """Return the prose below each heading of `page`, by the heading's anchor."""
    parts = re.split(r"^#+ (.*)\n", FENCED_BLOCK.sub("", page.read_text("utf-8")), flags=re.MULTILINE)
    anchors = (re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in parts[1::2])
    return dict(zip(anchors, parts[2::2], strict=True))


def list_code_words(text):
    return {word for code_span in re.findall(r"`([^`]+)`", text) for word in re.findall(r"[\w-]+", code_span)}


@for_each_page
def test_code_blocks_give_the_output_shown(page, docs_kb_path, tmp_path):
    page_text = page.read_text("utf-8")
    with PageShell(tmp_path, docs_kb_path) as shell:
        mismatches = list(run_steps(parse_steps(page_text), shell, docs_kb_path))
    if mismatches and os.environ.get("UPDATE_DOCS"):
        for step, output in reversed(mismatches):
            start, end = step.output_span
            page_text = page_text[:start] + format_expected_output(step.expected_output, output) + page_text[end:]
        page.write_text(page_text, "utf-8")
        pytest.skip(f"rewrote the output of {len(mismatches)} commands in {page.name}; review the diff")
    assert not mismatches, "\n".join(
        f"$ {step.command}\n--- expected\n{step.expected_output}--- actual\n{output}" for step, output in mismatches
    )


@for_each_page
def test_links_and_anchors_exist(page):
    broken_links = []
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in split_sections(target)):
            broken_links.append(f"{path}#{anchor}")
    assert broken_links == []


@pytest.mark.parametrize("page", [*PAGES, ROOT_DIRECTORY / "NOTICE"], ids=lambda page: page.name)
def test_source_paths_exist(page):
    text = page.read_text("utf-8").replace("\n", " ")
    modules = re.findall(r"python -m ((?:training|benchmarks|tests)\.[\w.]+)", text)
    paths = [*SOURCE_PATH.findall(text), *(module.replace(".", "/") + ".py" for module in modules)]
    assert [path for path in paths if not (ROOT_DIRECTORY / path).exists()] == []


def test_readme_links_to_every_page():
    readme = (ROOT_DIRECTORY / "README.md").read_text("utf-8")
    assert [page.name for page in DOCS_DIRECTORY.glob("*.md") if f"(docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("command_name", ["glossgraph", *main.list_commands(None)])
def test_command_reference_has_every_option_and_choice(command_name):
    """An option is documented in the global section, its command's section, or a section that one links to."""
    sections = split_sections(DOCS_DIRECTORY / "commands.md")
    text = sections["glossgraph"] + sections[command_name]
    text += "".join(sections[anchor] for anchor in re.findall(r"\]\(#([\w-]+)\)", text))
    command = main.get_command(None, command_name) or main
    expected_words = set()
    for option in command.params:
        if isinstance(option, click.Option):
            expected_words |= {*option.opts, *option.secondary_opts, *getattr(option.type, "choices", ())}
    assert expected_words - list_code_words(text) == set()


def test_python_reference_has_every_public_name():
    members = {name for name in dir(kb.KnowledgeBase) if not name.startswith("_")} - INTERNAL_MEMBERS
    parameters = {*inspect.signature(kb.KnowledgeBase).parameters, *inspect.signature(kb.KnowledgeBase.add).parameters}
    fields = {field.name for settings in (kb.Configuration, Limits) for field in dataclasses.fields(settings)}
    keyword_names = parameters - {"self", "locations"}
    documented_words = list_code_words("".join(split_sections(DOCS_DIRECTORY / "python.md").values()))
    assert {*kb.__all__, *members, *keyword_names, *fields} - documented_words == set()


def test_query_reference_has_every_stored_query():
    names = {path.stem for path in (ROOT_DIRECTORY / "queries").glob("*.rq")}
    assert names - list_code_words(split_sections(DOCS_DIRECTORY / "cookbook.md")["stored-queries"]) == set()


@pytest.mark.parametrize(
    "page_text",
    [
        "```\nglossgraph sources\n```\n",
        "```ruby\nputs 1\n```\n",
        "Run:\n\n    glossgraph sources\n",
        "```python\nprint(1)\n```\n",
        "```output\n1\n```\n",
        "```console\n$ glossgraph sources\n...\n```\n",
        "```text file=unused.txt\ntext\n```\n",
    ],
)
def test_unchecked_block_is_rejected(page_text):
    with pytest.raises(UntestedBlockError):
        parse_steps(page_text)


@pytest.mark.parametrize(
    ("block", "mismatch_count"),
    [
        ("$ seq 3\n1\n...\n", 0),
        ("$ echo one two\none ...\n", 0),
        ("$ printf '\\r50%%\\r100%%\\ndone\\n'\ndone\n", 0),
        ("$ seq 3\n1\n2\n", 1),
        ("$ seq 3\n2\n...\n", 1),
        ("$ seq 3\n", 1),
        ("$ echo 1; false\n1\n", 1),
    ],
)
def test_different_output_or_exit_status_is_a_mismatch(block, mismatch_count, docs_kb_path, tmp_path):
    with PageShell(tmp_path, docs_kb_path) as shell:
        assert len(list(run_steps(parse_steps(f"```console\n{block}```\n"), shell, docs_kb_path))) == mismatch_count

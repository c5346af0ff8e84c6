"""Test detection in plain-text lists of examples. All sentences are model-written."""

from itertools import product

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingest.example import Line
from ingest.source_loader import read_source

TURKISH = [
    ("Kedi uyu-du.", "cat sleep-PST", "The cat slept."),
    ("Çocuk-lar kitab-ı oku-du.", "child-PL book-ACC read-PST", "The children read the book."),
    ("Gel!", "come", "Come!"),
    ("Su soğuk", "water cold", "The water is cold."),
]


def format_tiers(example):
    """Return the words, glosses and translation of `example` in the format of `TURKISH`."""
    return " ".join(example.words), " ".join(filter(None, example.glosses)), example.translation


@pytest.fixture
def read_lines(tmp_path):
    """Return a function that writes its arguments as the lines of a file, and reads that file as a source."""

    def read_lines(*lines, filename="examples.txt"):
        (tmp_path / filename).write_text("\n".join(lines) + "\n", "utf-8")
        return read_source(tmp_path / filename)

    return read_lines


@pytest.mark.parametrize(
    ("blank_count", "number_format", "quotes", "heading_count", "separator"),
    list(product((0, 1), ("", "({}) ", "{}. "), ("", "‘’", '""'), (0, 1), (" ", "\t"))),
)
def test_well_formed_examples_are_extracted_in_every_layout(
    read_lines, blank_count, number_format, quotes, heading_count, separator
):
    lines = ["Turkish"] * heading_count
    for number, (words, glosses, translation) in enumerate(TURKISH, 1):
        lines += [number_format.format(number) + words.replace(" ", separator), glosses.replace(" ", separator)]
        lines += [quotes[:1] + translation + quotes[1:], *[""] * blank_count]
    source = read_lines(*lines)
    assert list(map(format_tiers, source.examples)) == TURKISH
    expected_start_lines = [1 + heading_count + index * (3 + blank_count) for index in range(len(TURKISH))]
    assert [example.lines[0] for example in source.examples] == expected_start_lines
    assert not source.skipped


@pytest.mark.parametrize(
    ("words", "glosses"),
    [
        ("ta mi ko", "1SG see"),
        ("ka-ti mu", "go 1SG"),
        ("ko", "[M.PL]sit(IPFV)"),
        ("t<um>aki", "<AV>run"),
        ("ta~taki", "IPFV~run"),
        ("ka mi-ta po-k su ka-n", "all go-ALL man-Erg pass go-pass"),
        ("'o le teine", "PRES ART girl"),
    ],
)
def test_two_line_file_is_one_example_with_all_tokens(read_lines, words, glosses):
    (example,) = read_lines(words, glosses).examples
    assert (example.words, example.glosses) == (tuple(words.split()), tuple(glosses.split()))


@pytest.mark.parametrize("line", ["*mu-k ka", "* mu-k ka"])
def test_asterisk_is_parsed_as_judgement(read_lines, line):
    (example,) = read_lines(line, "1SG-ERG go").examples
    assert (example.judgement, example.words) == ("*", ("mu-k", "ka"))


def test_gloss_aligns_with_the_last_of_three_source_lines(read_lines):
    (example,) = read_lines("dogs", "dɔgz", "dɔg-z", "dog-PL", "'dogs'").examples
    assert (example.text, example.other_lines) == ("dogs", (Line("source", "dɔgz"),))
    assert (example.words, example.glosses, example.translation) == (("dɔg-z",), ("dog-PL",), "dogs")


def test_line_in_another_script_is_the_text(read_lines):
    (example,) = read_lines("猫が寝た。", "neko=ga ne-ta", "cat=NOM sleep-PST", "'The cat slept.'").examples
    assert (example.text, example.words, example.heading) == ("猫が寝た。", ("neko=ga", "ne-ta"), None)


def test_column_alignment_pairs_a_multiword_gloss(read_lines):
    (example,) = read_lines("kolobanga   -ma", "Big River   -LOC", "'at the big river'").examples
    assert example.glosses == ("Big River", "-LOC")


def test_language_heading_applies_until_the_next_heading(read_lines):
    welsh = ("Darllenodd y plant", "read.PST the children", "The children read.")
    source = read_lines("# Turkish", *TURKISH[0], *TURKISH[1], "# Welsh", *welsh)
    assert [example.language.iso for example in source.examples] == ["tur", "tur", "cym"]


def test_declared_language_need_not_be_in_the_catalogue(read_lines):
    source = read_lines("Language: Qwertish", "", *TURKISH[0], "", *TURKISH[1])
    assert [example.language.name for example in source.examples] == ["Qwertish"] * 2


def test_skipped_line_is_reported_with_its_line_number(read_lines):
    source = read_lines(*TURKISH[0], "", "ask about this again", "", *TURKISH[1])
    assert len(source.examples) == 2
    assert source.skipped == {"lines outside any example": 1}
    assert "not read as part of an example: line 5" in source.notes


def test_only_newline_increments_line_number_and_form_feed_increments_page(read_lines):
    source = read_lines(*TURKISH[0], "\u2028", "\f" + TURKISH[1][0], *TURKISH[1][1:])
    assert [(example.lines, example.page) for example in source.examples] == [((1, 3), "1"), ((5, 7), "2")]


def test_markdown_emphasis_is_stripped_and_table_cells_are_aligned(read_lines):
    table = ["| su | soğuk-tu |", "|---|---|", "| water | be cold-PST |", "‘The water was cold.’"]
    first, second = read_lines(
        "> *Kedi uyu-du.*", "> cat sleep-PST", "> ‘The cat slept.’", "", *table, filename="n.md"
    ).examples
    assert (first.judgement, first.words) == (None, ("Kedi", "uyu-du."))
    assert second.glosses == ("water", "be cold-PST")


@pytest.mark.parametrize(
    "lines",
    [
        ["Shopping list", "two red apples", "some brown bread"],
        ["  cdef list   _node_stack", "  cdef list   _events", "  cdef object _pop_event"],
        ["12:01:07 INFO worker started", "12:01:09 WARN queue full", "12:01:12 INFO worker stopped"],
        ["\\def\\yourref{\\setvar{yourref}}", "\\def\\myref{\\setvar{myref}}", "\\def\\date{\\setvar{date}}"],
        ["Permission is granted to copy this work,", "provided that this notice is kept.", "NO WARRANTY IS GIVEN."],
    ],
)
def test_unrelated_text_yields_no_examples(read_lines, lines):
    assert read_lines(*lines).examples == []


NOISE_TOKENS = st.sampled_from(
    [*"()[]{}‘’'*?\t\n\n\n-=.:", " ", "   ", "(1)", "b.", "_{i}", "^{2}", "t", "ka-ti", "go-PST"]
)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(NOISE_TOKENS, max_size=6).map("".join), min_size=6, max_size=6))
def test_noisy_example_has_valid_lines_and_does_not_hide_its_neighbours(read_lines, noise):
    prefixes, suffixes = noise[:3], noise[3:]
    noisy_lines = ["".join(parts) for parts in zip(prefixes, TURKISH[1], suffixes, strict=True)]
    lines = ["Turkish", *TURKISH[0], "", *noisy_lines, "", *TURKISH[1], "", *TURKISH[0]]
    line_count = "\n".join(lines).count("\n") + 1
    examples = read_lines(*lines).examples
    tiers_by_start_line = {example.lines[0]: format_tiers(example) for example in examples}
    assert tiers_by_start_line[2][:2] == TURKISH[0][:2]
    assert tiers_by_start_line[line_count - 2] == TURKISH[0]
    for example in examples:
        assert 1 <= example.lines[0] < example.lines[1] <= line_count
        assert all(example.words)

"""Read the cells of CSV files, TSV files and workbooks as text."""

import csv
import io
import re
from collections.abc import Iterator
from statistics import multimode
from typing import NamedTuple

from ingest.files.input_file import InputFile
from ingest.readers.common.field_roles import LINE_ROLES, get_exact_field_role, get_field_role
from ingest.readers.table.stacked_rows import has_row_labels
from ingest.readers.table.workbook import Rows as Rows
from ingest.readers.table.workbook import is_workbook, iter_worksheets

HEADER_SEARCH_ROWS = 30
MAX_CELL_CHARACTERS = 1 << 24
MAX_COLUMN_NAME_WORDS = 3

_SEPARATORS = ",\t;|"
_QUOTED_CELL = re.compile(r'^"([^"]*)"$')
_CODE_FENCE = re.compile(r"```\w*")
_SAMPLE_CHARACTERS = 65_536
_MAX_HEADER_CELLS = 200
_HEADER_LOOKAHEAD_ROWS = 3


class Sheet(NamedTuple):
    """A worksheet, or a delimited text file, which has no name."""

    name: str | None
    rows: Rows


class _QuotingError(Exception):
    """The row that starts at `line_number` violates the CSV quoting rules."""

    def __init__(self, line_number: int, is_unclosed_at_end: bool) -> None:
        super().__init__(line_number, is_unclosed_at_end)
        self.line_number = line_number
        self.is_unclosed_at_end = is_unclosed_at_end  # whether the text ends inside a quoted cell


def read_sheets(file: InputFile) -> list[Sheet]:
    """Return the worksheets of `file` if it is a workbook, and otherwise its delimited text as one sheet."""
    if is_workbook(file):
        return [Sheet(name, rows) for name, rows in iter_worksheets(file)]
    return [Sheet(None, _read_delimited_rows(file))]


def count_header_roles(cells: list[str]) -> int:
    """Return the number of distinct roles that `cells` name, or 0 if none of them is a line of an example."""
    cells = [cell for cell in cells[:_MAX_HEADER_CELLS] if cell]
    # A row of comments may mention glosses and translations too, but its cells are longer.
    has_short_cells = sum(len(cell.split()) for cell in cells) <= MAX_COLUMN_NAME_WORDS * len(cells)
    get_role = get_field_role if has_short_cells else get_exact_field_role
    roles = set(map(get_role, cells)) - {None}
    return len(roles) if roles.intersection(LINE_ROLES) else 0


def parse_sample_rows(text: str, separator: str) -> list[list[str]]:
    """Split the first lines of `text` at `separator`, treating each line as one row."""
    lines = re.split(r"[\r\n]+", text[:_SAMPLE_CHARACTERS].replace("\0", ""))[:HEADER_SEARCH_ROWS]
    return [
        [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
        for line in lines
    ]


def detect_separator(text: str) -> str:
    """Return the cell separator of `text`. csv.Sniffer is unreliable on the punctuation in glosses."""
    if has_row_labels(parse_sample_rows(text, "\t")):
        return "\t"
    return max(_SEPARATORS, key=lambda separator: _score_separator(text, separator))


def _score_separator(text: str, separator: str) -> tuple[int, int, int]:
    """Return a sort key for `separator`: the roles in the best header, the rows of equal width, and the cell count."""
    rows = [row for row in parse_sample_rows(text, separator) if len(row) > 1]
    widths = [len(row) for row in rows]
    header_candidates = [
        row
        for index, row in enumerate(rows)
        if index == 0 or len(row) in widths[index + 1 : index + 1 + _HEADER_LOOKAHEAD_ROWS]
    ]
    role_count = max(map(count_header_roles, header_candidates), default=0)
    equal_width_count = max(map(widths.count, widths), default=0)
    return role_count, equal_width_count, sum(widths)


def _read_delimited_rows(file: InputFile) -> Rows:
    """Parse `file` as delimited text, tolerating invalid quoting unless it merges rows."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    text = file.text.removesuffix("\x1a").replace("\xa0", " ")
    separator = detect_separator(text)
    try:
        return _split_merged_rows(file, _parse_rows(file, text, separator, strict=True), text, separator)
    except _QuotingError as error:
        # In most TSV, and in manually written CSV, a quotation mark is an ordinary character.
        if separator == "\t":
            return _parse_rows(file, text, separator, quoting=csv.QUOTE_NONE)
        rows = _parse_rows(file, text, separator)
        later_cells = (cell for line_number, cells in rows if line_number >= error.line_number for cell in cells)
        has_merged_rows = any("\n" in cell and separator in cell for cell in later_cells)
        if has_merged_rows or error.is_unclosed_at_end:
            cause = "unclosed quotation mark; the file may be truncated"
            raise file.create_error(cause, f"line {error.line_number}") from None
        return rows


def _split_merged_rows(file: InputFile, rows: Rows, text: str, separator: str) -> Rows:
    """Split each of `rows` that spans several lines of `text`, if each of these lines is a complete row by itself.

    Two stray quotation marks in different rows are valid CSV, and make one cell of all the text between them.
    """
    lines = text.split("\n")
    # In a cell, a comma or semicolon is followed by a space.
    boundary = re.compile("\t" if separator == "\t" else f"{re.escape(separator)}(?! )")
    column_count = max(multimode(len(cells) for _, cells in rows[:HEADER_SEARCH_ROWS]), default=0)
    split_rows: Rows = []
    for line_number, cells in rows:
        line_count = 1 + sum(cell.count("\n") for cell in cells)
        spanned_lines = lines[line_number - 1 : line_number - 1 + line_count] if line_count > 1 else []
        line_rows = [
            (number, [_QUOTED_CELL.sub(r"\1", cell.strip()) for cell in boundary.split(line)])
            for number, line in enumerate(spanned_lines, line_number)
            if line.strip()
        ]
        if len(line_rows) > 1 and column_count > 1 and all(len(row) == column_count for _, row in line_rows):
            file.add_note("quotation marks that would merge rows are read as text")
            split_rows += line_rows
        else:
            split_rows.append((line_number, cells))
    return split_rows


def _parse_rows(
    file: InputFile, text: str, separator: str, *, strict: bool = False, quoting: int = csv.QUOTE_MINIMAL
) -> Rows:
    """Return the non-empty rows of `text`, each with its first line number. If `strict`, raise _QuotingError."""
    is_exhausted = False

    def iter_lines() -> Iterator[str]:
        nonlocal is_exhausted
        yield from io.StringIO(text)
        is_exhausted = True

    reader = csv.reader(iter_lines(), delimiter=separator, skipinitialspace=True, strict=strict, quoting=quoting)  # type: ignore[arg-type]
    rows = []
    line_number = 1
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not _is_markdown_syntax("".join(cells), separator):
                rows.append((line_number, cells))
            line_number = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise _QuotingError(line_number, is_unclosed_at_end=is_exhausted) from None
        raise file.create_error(str(error), f"line {line_number}") from None
    return rows


def _is_markdown_syntax(row_text: str, separator: str) -> bool:
    """Return whether `row_text` is a code fence, or the row of dashes under the header of a Markdown table."""
    return bool(_CODE_FENCE.fullmatch(row_text)) or (separator == "|" and not row_text.strip("-:+"))

import csv
import io
import re

import openpyxl
import pytest

from ingest.example import Example, Language, Work
from ingest.source_loader import Source
from kb import KnowledgeBase
from kb.exports.value_table import ValueFilter
from kb.search.names import find_value
from kb.web import create_app

WORK = Work("Li, Wei. 2020. A model-written sketch.", "A model-written sketch", ("Li, Wei",), "2020")
BASQUE = Language("Basque", "basq1248", "eus")
DIALECT = Language("Alto Navarro Meridional", "alto1237")
GLOSSES = {"=txakurra": "dog", "katua": "cat", "zaldia": "horse", "behia": "cow"}


@pytest.fixture(scope="module")
def sketch_kb(tmp_path_factory):
    examples = [
        Example(
            ("gizona-k", form, "ikus-i"),
            ("man-ERG", gloss, "see-PST"),
            f"The man saw the {gloss}.",
            DIALECT if page == 9 else BASQUE,
            work=WORK,
            page=str(page),
        )
        for page, (form, gloss) in enumerate(GLOSSES.items(), 9)
    ]
    kb = KnowledgeBase(tmp_path_factory.mktemp("sketch") / "kb")
    assert not kb.add_sources([Source("sketch", "/sketch", "jsonl", examples)]).errors
    return kb


def read_rows(text, delimiter=","):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff")), delimiter=delimiter))


def test_the_sheet_has_every_feature_and_cites_pages(sketch_kb, exported):
    rows = read_rows(exported(sketch_kb, "grambank", language="Basque").read_text("utf-8"), "\t")
    rows_by_id = {row["Feature_ID"]: row for row in rows}
    assert len(rows_by_id) == 195
    ergative = rows_by_id["GB409"]
    assert [ergative[name] for name in ("Language_ID", "Value", "Source")] == [
        "basq1248",
        "1",
        "Li (2020: 9, 10, 11, 12)",
    ]
    assert "confidence 0." in ergative["Comment"]
    quotation = r"\*\*gizona-k\*\* \S+ ikus-i \[man-ERG (\w+) see-PST\] ‘The man saw the \1\.’ \(p\. \d+\)"
    assert len(re.findall(quotation, ergative["Comment"])) == 3
    assert rows_by_id["GB057"]["Value"] == rows_by_id["GB336"]["Value"] == "?"
    assert all(bool(row["Source"]) == (row["Value"] != "?") for row in rows)


def test_the_sheet_has_the_stored_values(examples_kb, exported):
    rows = read_rows(exported(examples_kb, "grambank", language="Swahili").read_text("utf-8"), "\t")
    stored_codes = {row["code"] for row in examples_kb.snapshot().select("profiles/grambank", language="Swahili")}
    assert "GB090-1" in stored_codes
    assert {f"{row['Feature_ID']}-{row['Value']}" for row in rows if row["Value"] != "?"} == stored_codes


def test_the_suffix_xlsx_gives_a_workbook_with_the_same_cells(sketch_kb, exported):
    header, *rows = openpyxl.load_workbook(exported(sketch_kb, "grambank", "sheet.xlsx")).active.values
    expected = read_rows(exported(sketch_kb, "grambank").read_text("utf-8"), "\t")
    assert [{name: cell or "" for name, cell in zip(header, row, strict=True)} for row in rows] == expected


def test_a_sheet_of_several_languages_is_refused(examples_kb, cli):
    result = cli("export", "--format", "grambank", "--kb", examples_kb.directory.path)
    assert result.exit_code == 1
    assert "a coding sheet is of one language" in result.stderr


def test_the_table_has_a_row_for_each_language(examples_kb, cli):
    rows = {row["name"]: row for row in read_rows(cli("tabulate", "--kb", examples_kb.directory.path).stdout)}
    basque = rows["Basque"]
    assert len(rows) == 10
    assert [basque[name] for name in ("glottocode", "macroarea", "81A", "GB409")] == ["basq1248", "Eurasia", "1", "1"]
    assert -2 < float(basque["longitude"]) < 0
    assert (rows["Turkish"]["family"], rows["Turkish"]["GB409"]) == ("Turkic", "0")


def test_the_table_is_filtered_by_support_and_confidence(sketch_kb, cli):
    def read_table(*options):
        return read_rows(cli("tabulate", "--kb", sketch_kb.directory.path, *options).stdout)

    assert read_table("--min-examples", "4")[0]["GB409"] == "1"
    assert read_table("--min-examples", "5") == read_table("--min-confidence", "0.99") == []


def test_a_low_minimum_confidence_admits_values_that_are_tentative_only_by_their_confidence():
    assert not ValueFilter().accepts_value(0.8, 10, is_tentative=True)
    assert ValueFilter(min_confidence=0.75).accepts_value(0.8, 10, is_tentative=True)
    assert not ValueFilter(min_confidence=0.75).accepts_value(0.8, 2, is_tentative=True)


def test_a_label_that_grambank_shares_names_the_wals_value(sketch_kb):
    assert find_value(sketch_kb.snapshot(), "SV")["code"] == "82A-1"
    assert find_value(sketch_kb.snapshot(), "GB130=SV")["code"] == "GB130-1"


def test_the_site_serves_the_sheet_the_table_and_the_evidence(sketch_kb, exported, cli):
    client = create_app(sketch_kb).test_client()
    with client.get("/language/basq1248/grambank.tsv") as response:
        assert response.data == exported(sketch_kb, "grambank").read_bytes()
    with client.get("/values.csv?confidence=80") as response:
        assert (
            response.data == cli("tabulate", "--kb", sketch_kb.directory.path, "--min-confidence", "0.8").stdout_bytes
        )
    assert client.get("/values.csv?confidence=high").status_code == 400
    assert "/language/basq1248/value/GB409" in client.get("/language/basq1248").text
    assert "The man saw the cat." in client.get("/language/basq1248/value/GB409").text
    assert "Basque" in client.get("/parameter/GB409").text
    assert client.get("/crossing?rows=GB409&columns=83A").status_code == 200
    assert "The man saw the cat." in client.get("/search?value=GB409-1").text

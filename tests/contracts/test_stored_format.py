"""A knowledge base of each released format opens, whole, in every later version.

`data/format1.tar.xz` was written by commit ba8134f in the directory `/srv/corpus`, from model-written examples:

    glossgraph add turkish.jsonl fieldnotes.jsonl uncited.jsonl reference --kb format1 \\
        --base-iri https://example.org/igt/ --withhold-uncited \\
        --grams grams.csv --ontology terms.ttl --construction locative.rq
    glossgraph doubtful --kb format1 > corrections.csv    # its one row was then set to Souletin
    glossgraph correct corrections.csv --kb format1

`grams.csv` maps FP to `gold:RemotePastTense`, `terms.ttl` puts `gold:LocativeCase` below a class of its own, and
`reference` is `data/corpus/reference`. Only RocksDB's diagnostic `LOG` file was removed. The archive also holds
`fieldnotes.jsonl`. `data/format1_expected.json` is what that commit reported for the sources, IRIs and records.

`data/format2.tar.xz` is that knowledge base after `glossgraph rebuild` by commit 954aa04, and
`data/format3.tar.xz` after another by commit ab09a12.

Never regenerate these files. A new format needs a migration, and an archive of its own once it is released.
"""

import json
import tarfile

import pytest

from kb import Configuration, KnowledgeBase
from tests.contracts.interfaces import DATA_DIRECTORY, EXAMPLES_DIRECTORY, run_command

BASE_IRI = "https://example.org/igt/"
CORRECTED_EXAMPLE_IRI = f"{BASE_IRI}example/0d2b24973d9fe973"
EXPECTED = json.loads((DATA_DIRECTORY / "format1_expected.json").read_text("utf-8"))
IRI_QUERY = """SELECT ?example ?gloss ?work ?source ?language {
  ?example a ligt:Utterance ; ligt:gloss ?gloss ; dct:source ?work ; gg:inSource ?source ; dct:language ?language
} ORDER BY ?example"""


@pytest.fixture(params=["format1", "format2", "format3"])
def stored_kb_path(request, tmp_path):
    """Return a writable copy of the knowledge base, since opening it may migrate it."""
    with tarfile.open(DATA_DIRECTORY / f"{request.param}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(tmp_path)
    return tmp_path / request.param


def assert_contains_records(output, expected_records):
    """Assert that the JSON Lines `output` has exactly the expected records, which may have gained keys."""
    records = [json.loads(line) for line in output.splitlines()]
    assert len(records) == len(expected_records)
    for expected in expected_records:
        assert any(expected.items() <= record.items() for record in records), expected


def assert_content_is_complete(path):
    kb = KnowledgeBase(path)
    # A file that was moved together with the knowledge base can get its new location.
    sources = run_command("sources", "--format", "jsonl", "--kb", path).replace(str(path.parent), "/srv/corpus")
    assert_contains_records(sources, EXPECTED["sources"])
    assert_contains_records(run_command("export", "--format", "jsonl", "--kb", path), EXPECTED["records"])
    assert kb.select(IRI_QUERY) == EXPECTED["iris"]
    assert_settings_apply(kb)

    profile = json.loads(run_command("profile", "Turkish", "--format", "json", "--kb", path))
    assert {value["parameter"]: value["value"] for value in profile["values"]}["81A"] == "SOV"
    differences = kb.select("reference-differences")
    assert [(row["parameter"], row["inferred"], row["stated"]) for row in differences] == [("83A", "OV", "VO")]


def assert_settings_apply(kb):
    """Assert the effects of the correction, gram table, ontology, construction and `--withhold-uncited`."""
    assert kb.search(language="Souletin").iris() == [CORRECTED_EXAMPLE_IRI]
    assert kb.search(concept="gold:RemotePastTense").iris() == [CORRECTED_EXAMPLE_IRI]
    locative_iris = kb.search(construction="locative", translation="I am in the house").iris()
    assert len(locative_iris) == 1
    spatial_rows = kb.select("SELECT ?example { ?example gg:exemplifies <https://example.org/terms#SpatialCase> }")
    assert locative_iris[0] in [row["example"] for row in spatial_rows]
    assert kb.search(form="gath").total == 0


def test_released_format_opens_with_all_its_content(stored_kb_path):
    assert_content_is_complete(stored_kb_path)


def test_released_format_rebuilds_without_the_original_files(stored_kb_path):
    assert not KnowledgeBase(stored_kb_path).rebuild().errors
    assert_content_is_complete(stored_kb_path)


def test_released_format_accepts_and_removes_a_source(stored_kb_path):
    kb = KnowledgeBase(stored_kb_path)
    assert len(kb.add(EXAMPLES_DIRECTORY / "japanese.jsonl").added) == 1
    added_iris = kb.search(language="Japanese").iris()
    assert added_iris and all(iri.startswith(BASE_IRI) for iri in added_iris)

    kb.remove(EXAMPLES_DIRECTORY / "japanese.jsonl")
    assert_content_is_complete(stored_kb_path)


def test_released_format_correction_applies_when_its_source_is_added_again(stored_kb_path):
    kb = KnowledgeBase(stored_kb_path)
    assert kb.remove("fieldnotes.jsonl").removed == ["fieldnotes.jsonl"]
    assert CORRECTED_EXAMPLE_IRI not in kb.search().iris()

    kb.add(stored_kb_path.parent / "fieldnotes.jsonl")
    assert_settings_apply(kb)


def test_released_format_retains_withheld_examples_and_the_names_of_its_files(stored_kb_path):
    kb = KnowledgeBase(stored_kb_path)
    kb.rebuild(Configuration(withhold_uncited=False, forget=["grams.csv", "terms.ttl", "locative.rq"]))
    assert kb.search(language="Welsh", form="gath").total == 1
    assert kb.search(concept="gold:RemotePastTense").total == 0

import json
from xml.etree import ElementTree

import pytest
from msgspec.structs import replace
from pyoxigraph import RdfFormat, Store

import kb.profile.loader
from kb.profile import FORMATS, read_profile, render
from kb.profile.loader import Split
from kb.sparql.name_lookup import find_language
from ontology.namespaces import PREFIXES
from queries import load_stored_queries, parse_query


@pytest.fixture
def run_profile(cli, examples_kb):
    return lambda *arguments: cli("profile", *arguments, "--kb", examples_kb.directory.path)


def test_language_is_resolved_by_name_iso_code_or_glottocode(run_profile):
    text = run_profile("basque").stdout
    assert text.startswith("Basque (basq1248, eus)\nExamples: 24\n")
    assert "Ergative - absolutive" in text
    assert run_profile("eus").stdout == run_profile("basq1248").stdout == text


def test_xml_uses_odin_feature_elements(run_profile):
    root = ElementTree.fromstring(run_profile("Basque", "--format", "xml", "--tentative").stdout)
    features = {feature.get("name"): [value.text for value in feature] for feature in root.iter("feature")}
    assert (root.tag, root.find("language").get("code")) == ("Profile", "eus")
    assert root.findtext("ontologyNamespace") == PREFIXES["gold"]
    assert (features["word_order"], features["det_order"]) == (["SOV"], ["NN-DT"])
    assert {"gold:DativeCase", "gold:ErgativeCase"} <= set(features["case"])


def test_json_includes_outcome_counts(run_profile):
    word_order = json.loads(run_profile("Welsh", "--format", "json").stdout)["values"][0]
    assert (word_order["code"], word_order["value"]) == ("81A-3", "VSO")
    assert word_order["counts"]["VSO"] >= 8


@pytest.mark.parametrize(("format", "rdf_format"), [("turtle", RdfFormat.TURTLE), ("jsonld", RdfFormat.JSON_LD)])
def test_rdf_profile_links_values_to_wals(run_profile, format, rdf_format):
    store = Store()
    store.load(run_profile("Welsh", "--format", format).stdout, rdf_format)
    query = "ASK { ?welsh gg:inferredValue/gg:value/skos:exactMatch <https://wals.info/feature/81A#DE-81A-3> }"
    assert store.query(query, prefixes=PREFIXES)


def test_all_option_writes_one_file_per_language(run_profile, tmp_path):
    assert run_profile("--all", "--output", tmp_path / "profiles", "--format", "xml").exit_code == 0
    assert len(list((tmp_path / "profiles").iterdir())) == 10
    assert ElementTree.parse(tmp_path / "profiles" / "swah1253.xml").findtext("language") == "Swahili"


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        ((), "either a LANGUAGE or --all"),
        (("--all",), "needs --output"),
        (("Basqe",), "the closest are Basque"),
        (("Basque", "--section", "rules"), "invalid profile section 'rules'; expected one of: "),
    ],
)
def test_invalid_arguments_are_reported(run_profile, arguments, expected_message):
    result = run_profile(*arguments)
    assert result.exit_code != 0
    assert expected_message in result.stderr


@pytest.mark.parametrize("format", FORMATS)
def test_additional_profile_query_becomes_a_section(examples_kb, monkeypatch, format):
    text = "# title: Homeland\n# parameter: language (language)\nSELECT ?area { $language gg:macroarea ?area }"
    extended_queries = load_stored_queries() | {"profiles/homeland": parse_query("profiles/homeland", text)}
    monkeypatch.setattr(kb.profile.loader, "load_stored_queries", lambda: extended_queries)
    rendered = render(read_profile(examples_kb, find_language(examples_kb, "Swahili")), format, sections=["homeland"])
    assert "Homeland" in rendered
    assert "Africa" in rendered


def test_markup_in_a_language_name_is_escaped(cli, write_examples, tmp_path):
    name = "<Ka> & ko"
    cli("add", write_examples("markup.jsonl", "ka / go / Go!", language=name), "--kb", tmp_path / "kb")
    xml = cli("profile", name, "--format", "xml", "--kb", tmp_path / "kb").stdout
    text = cli("profile", name, "--format", "text", "--kb", tmp_path / "kb").stdout
    assert ElementTree.fromstring(xml).findtext("language").startswith("<Ka> & ")
    assert text.startswith("<Ka> & ko\n")
    assert "the examples show too little" in text


def test_text_has_other_sections_only_on_request(run_profile):
    default_text = run_profile("Turkish").stdout
    assert len(default_text.splitlines()) <= 60
    assert "Phrase rules" not in default_text
    assert "grammar-rules" in default_text.rpartition("\n\n")[2]
    assert "Phrase rules" in run_profile("Turkish", "--section", "grammar-rules").stdout
    complete_text = run_profile("Turkish", "--section", "all").stdout
    assert "Commonest morphs" in complete_text
    assert "on request" not in complete_text


def test_tentative_value_is_set_apart_in_text_and_omitted_from_xml(examples_kb):
    profile = examples_kb.profile("Welsh")
    profile = replace(profile, values=[replace(profile.values[0], tentative=True)], inventories={}, sections=[])
    confirmed_text, _, tentative_text = render(profile).partition("Tentative values")
    assert "VSO" in tentative_text
    assert "VSO" not in confirmed_text + render(profile, "xml")
    assert (
        ElementTree.fromstring(render(profile, "xml", tentative=True)).find("feature/value").get("tentative") == "true"
    )


def test_splits_and_explanation_are_printed_with_the_value(examples_kb):
    profile = examples_kb.profile("Welsh")
    splits = [Split("clause type", "main", "SVO", 9), Split("clause type", "subordinate", "SOV", 4)]
    profile = replace(profile, values=[replace(profile.values[0], splits=splits, explanation="A caveat.")])
    assert "Verb, split by clause type: SVO (main, 9), SOV (subordinate, 4)" in render(profile)
    assert "Verb: A caveat." in render(profile)
    feature = ElementTree.fromstring(render(profile, "xml")).find("feature")
    assert [element.text for element in feature] == ["VSO", "SVO", "SOV", "A caveat."]

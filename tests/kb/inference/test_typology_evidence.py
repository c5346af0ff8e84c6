"""Which observations are cited, and when a value is tentative, absent, mixed, split or rare."""

import dataclasses

import pytest
from msgspec import msgpack
from msgspec.structs import replace

from kb.inference.typology import TypologyFacts, extract_typology_facts
from kb.inference.typology.observation import ExampleObservations, Observation, ObservedWord
from ontology.concepts import Ontology
from ontology.parameters import load_parameters
from tests.kb.inference.test_typology import enrich_lines, infer_findings, make_clauses, observe_lines, observe_outcomes


def make_examples(kind, outcome, count, works="ab", **fields):
    """Return `count` examples with one observation that has `fields`, distributed over `works`."""
    observations = (Observation(kind, outcome, **fields),)
    return [
        ExampleObservations(f"{kind} {outcome} {fields} {index}", works[index % len(works)], observations)
        for index in range(count)
    ]


def test_observation_has_its_words_in_role_order_and_a_high_confidence():
    [example] = observe_lines("gwelodd y ci y gath / see.PST the dog the cat / The dog saw the cat.")
    [clause] = [observation for observation in example.observations if observation.kind == "clause"]
    assert clause.words == (2, 4, 0)
    assert 0.7 < clause.confidence < 1


@pytest.mark.parametrize(
    ("line", "unexpected_outcomes"),
    [
        ("Ali uyu-du. Kedi yemek / Ali sleep-PST cat food / Ali slept the cat.", {"VO", "SVO"}),
        ("doktor Ivan / doctor Ivan / Ivan is a doctor.", {"SV", "VS"}),
        ("Er hört mit dem Rauchen auf / he stops with the smoking on / He stops on smoking.", {"postposition"}),
        ("ta mai shu san-ben / 3SG buy book 3-CLF / He bought three books.", {"prefixes"}),
        ("Boby- Ivan s'el / beans.ACC Ivan ate / Ivan ate the beans.", {"prefix"}),
        ("yi xiang shu / one box book / one box of books", {"NGen"}),
        ("Rosa llevó QUÉ ayer / Rosa wore what yesterday / Rosa wore WHAT yesterday?", {"not initial"}),
        ("Taro kuru ka yo / Taro come Q SFP / Will Taro come?", {"particle elsewhere"}),
        ("vi perros / saw dogs / I saw dogs.", {"omitted"}),
        ("Ali yak bo-fo kar-fo / Ali walk MED-ALL village-ALL / Ali walked to the village.", {"preposition"}),
    ],
    ids=[
        "other sentence",
        "verbless clause",
        "verb particle",
        "numeral",
        "dash",
        "measure",
        "echo",
        "final particles",
        "rough gloss",
        "agreeing deictic",
    ],
)
def test_misleading_example_does_not_yield_the_outcome(line, unexpected_outcomes):
    [outcomes] = observe_outcomes(line)
    assert outcomes
    assert not {outcome for _, outcome in outcomes} & unexpected_outcomes


def test_clause_order_follows_a_given_tree_against_the_translation():
    [enriched] = enrich_lines("köpek kedi gör-dü / dog cat see-PST / The dog saw the cat.")
    subject, direct_object, verb = enriched.tree
    tree = (replace(subject, relation="obj"), replace(direct_object, relation="nsubj"), verb)
    corrected = replace(enriched, example=replace(enriched.example, given_tree=tree), tree=tree)
    observations = extract_typology_facts(corrected, Ontology.load()).observations
    assert [(item.outcome, item.confidence) for item in observations if item.kind == "clause"] == [("OSV", 0.99)]


def test_facts_survive_serialization():
    [enriched] = enrich_lines("on čitaet knigu / he read.PRS book.ACC / He reads the book.")
    facts = extract_typology_facts(enriched, Ontology.load())
    assert msgpack.decode(msgpack.encode(facts), type=TypologyFacts) == facts


def test_doubtful_support_is_cited_only_if_there_is_little_other():
    doubtful_examples = make_examples("object", "OV", 4, confidence=0.6)
    assert infer_findings(doubtful_examples)["83A"].evidence.outcome_counts == {"OV": 4}
    findings = infer_findings(doubtful_examples + make_examples("object", "OV", 3))
    assert findings["83A"].evidence.outcome_counts == {"OV": 3}


def test_names_before_their_noun_are_a_split_and_do_not_make_the_genitive_order_tentative():
    examples = make_examples("genitive", "NGen", 20, contexts=("common nouns",))
    examples += make_examples("genitive", "GenN", 24, weight=0.3, contexts=("names",))
    finding = infer_findings(examples + make_examples("adposition", "preposition", 20))["86A"]
    assert (finding.value.name, finding.is_tentative) == ("Noun-Genitive", False)
    assert {branch.context: branch.outcome for branch in finding.split} == {"names": "GenN", "common nouns": "NGen"}
    assert "special construction" in finding.explanation


def test_counterexample_needs_more_confidence_than_support_and_more_still_if_it_is_isolated():
    def count_citations(confidence, opposing_count):
        examples = make_examples("object", "OV", 40) + make_examples("object", "OV", 1, confidence=confidence)
        examples += make_examples("object", "VO", opposing_count, confidence=confidence)
        return infer_findings(examples)["83A"].evidence.outcome_counts

    assert count_citations(0.7, 10) == {"OV": 41}
    assert count_citations(0.88, 10) == {"OV": 41, "VO": 10}
    assert count_citations(0.88, 1) == {"OV": 41}
    assert count_citations(0.97, 1) == {"OV": 41, "VO": 1}


@pytest.mark.parametrize(("count", "is_tentative"), [(2, True), (3, False)])
def test_value_with_fewer_than_three_supporting_examples_is_tentative(count, is_tentative):
    finding = infer_findings(make_clauses("SOV", 5) + make_examples("numeral", "NumN", count))["89A"]
    assert finding.is_tentative == is_tentative


def test_value_is_tentative_below_a_confidence_of_90_percent():
    finding = infer_findings(make_clauses("SOV", 20))["81A"]
    assert [dataclasses.replace(finding, confidence=value).is_tentative for value in (0.89, 0.9)] == [True, False]


def test_one_particle_refutes_its_absence_and_several_give_its_position():
    questions = make_examples("polar question", "no particle", 40)
    particles = make_examples("polar question", "second-position particle", 6)
    assert infer_findings(questions)["92A"].value.name == "No question particle"
    assert "92A" not in infer_findings(questions + particles[:1])
    finding = infer_findings(questions + particles)["92A"]
    assert (finding.value.name, finding.evidence.opposing_examples) == ("Second position", [])
    assert "‘no particle’ is more frequent" in finding.explanation


def test_stray_marker_makes_an_absence_tentative_and_several_refute_it():
    bare_nouns, articles = make_examples("definite", "unmarked", 40), make_examples("definite", "article", 5)
    assert not dataclasses.replace(infer_findings(bare_nouns)["37A"], confidence=0.95).is_tentative
    finding = dataclasses.replace(infer_findings(bare_nouns + articles[:1])["37A"], confidence=0.95)
    assert (finding.value.answer, finding.is_tentative, len(finding.evidence.opposing_examples)) == ("no", True, 1)
    assert "no" not in [item.value.answer for item in infer_findings(bare_nouns + articles).values()]


def test_pronouns_in_citation_sentences_do_not_show_that_they_are_obligatory():
    verbs = {"shuì": "sleep", "chī": "eat", "pǎo": "run", "xiào": "laugh", "kū": "cry"}
    examples = observe_lines(*(f"wǒ {form} / 1SG {gloss} / I {gloss}." for form, gloss in verbs.items()))
    assert "101A" not in infer_findings(examples)
    [outcomes] = observe_outcomes("ich weiß dass ich schlafe / I know that I sleep / I know that I sleep.")
    assert ("pronominal subject", "redundant pronoun") in outcomes


def test_value_that_the_counts_do_not_decide_is_explained():
    grammars = [example for work in "abcd" for example in make_clauses("SVO", 5, work)]
    assert infer_findings(grammars)["81A"].explanation is None
    assert "each work" in infer_findings(grammars + make_clauses("OVS", 300, "paper"))["81A"].explanation


@pytest.mark.parametrize("fields", [{"weight": 0.7}, {"confidence": 0.7}], ids=["special construction", "unsure"])
def test_no_dominant_order_needs_sure_examples_of_the_basic_construction(fields):
    postnominal = make_examples("genitive", "NGen", 30)
    assert infer_findings(postnominal + make_examples("genitive", "GenN", 30))["86A"].value.answer == "mixed"
    finding = infer_findings(postnominal + make_examples("genitive", "GenN", 40, **fields))["86A"]
    assert finding.value.name == "Noun-Genitive"


def test_no_dominant_order_is_tentative_unless_a_split_explains_it():
    def infer_mixture(first_contexts, second_contexts):
        postnominal = make_examples("genitive", "NGen", 60, contexts=first_contexts)
        finding = infer_findings(postnominal + make_examples("genitive", "GenN", 60, contexts=second_contexts))["86A"]
        assert finding.value.answer == "mixed" and finding.confidence >= 0.9
        return finding

    assert infer_mixture((), ()).is_tentative
    assert not infer_mixture(("common nouns",), ("names",)).is_tentative


def test_one_adjective_in_one_work_does_not_give_no_dominant_order():
    def make_phrases(outcome, adjectives):
        examples = make_examples("adjective", outcome, 30, works="a", words=(0, 1))
        return [
            example._replace(
                words=(ObservedWord("", lexical=(adjectives[index % 2],)), ObservedWord("", lexical=(str(index),)))
            )
            for index, example in enumerate(examples)
        ]

    postnominal = make_phrases("NAdj", ["red", "tall"])
    assert infer_findings(postnominal + make_phrases("AdjN", ["big", "old"]))["87A"].value.answer == "mixed"
    findings = infer_findings(postnominal + make_phrases("AdjN", ["big", "big"]))
    assert "mixed" not in [finding.value.answer for finding in findings.values()]


def test_alignment_is_split_by_aspect():
    lines = []
    for form, noun in {"kitāb": "book", "patr": "letter", "kahānī": "story", "kavitā": "poem"}.items():
        lines.append(f"laṛke-ne {form} paṛh-ī / boy-ERG {noun} read-PFV / The boy has read the {noun}.")
        lines.append(f"laṛkā {form} paṛh-tā / boy {noun} read-IPFV / The boy reads the {noun}.")
    split = infer_findings(observe_lines(*lines))["98A"].split
    assert [(branch.dimension, branch.context, branch.outcome, len(branch.citations)) for branch in split] == [
        ("aspect", "perfective", "ergative agent", 4),
        ("aspect", "imperfective", "non-ergative agent", 4),
    ]


def test_order_is_split_by_clause_type_only_if_the_clause_types_differ():
    main_clauses = make_examples("object", "VO", 9, contexts=("main clause",))
    for order, expected_outcomes in (("OV", ["VO", "OV"]), ("VO", [])):
        subordinate = make_examples("subordinate object", order, 4, contexts=("subordinate clause",))
        split = infer_findings(main_clauses + subordinate)["83A"].split
        assert [branch.outcome for branch in split] == expected_outcomes


RARE_VALUES = {
    parameter.get_value_code(value): (parameter, value)
    for parameter in load_parameters()
    for value in parameter.rare_values
}


@pytest.mark.parametrize(("parameter", "value"), RARE_VALUES.values(), ids=list(RARE_VALUES))
def test_rare_value_is_inferred_from_many_examples_but_not_from_two(parameter, value):
    def infer_values(count):
        examples = make_clauses("SOV", 3)
        for outcome in sorted(value.outcomes)[:2]:
            examples += make_examples(parameter.evidence[0], outcome, count)
        return [finding.value for finding in infer_findings(examples).values()]

    assert value in infer_values(40)
    assert value not in infer_values(2)


@pytest.mark.parametrize(
    ("line", "kind", "outcome"),
    [
        ("Väter schlafen / father\\PL sleep / The fathers sleep.", "plural", "stem change"),
        ("kámá lal / dog\\PL sleep / The dogs sleep.", "plural", "tone"),
        ("ni kuta ni / this dog this / this dog", "demonstrative", "DemNDem"),
        ("laṛke-ne kutte-ko dekhā / boy-ERG dog-ACC see.PFV / The boy saw the dog.", "alignment", "tripartite"),
        ("kats-ma imghera / man-ERG sing.PST / The man sang.", "alignment", "ergative intransitive subject"),
        ("yaa tafi / 3SG.M.PFV go / He went.", "pronominal subject", "subject marker"),
        (
            "tengo un perro y uno gato / have.1SG a dog and one cat / I have a dog and one cat.",
            "indefinite",
            "article like one",
        ),
    ],
)
def test_special_construction_yields_its_outcome(line, kind, outcome):
    assert (kind, outcome) in observe_outcomes(line)[0]


def test_each_count_equals_the_number_of_stored_observations(examples_kb):
    rows = examples_kb.select(
        """SELECT ?outcome ?count (COUNT(DISTINCT ?example) AS ?observed) {
          ?value gg:outcome|gg:split ?outcome . ?outcome gg:exampleCount ?count ; gg:observation/gg:example ?example
        } GROUP BY ?outcome ?count"""
    )
    assert len(rows) > 100
    assert [row for row in rows if row["count"] != row["observed"]] == []


def test_value_evidence_has_one_row_for_each_example_with_its_outcome_and_words(examples_kb):
    rows = examples_kb.select("value-evidence", language="Turkish", parameter="81A")
    assert len(rows) == len({row["example"] for row in rows})
    [row] = [row for row in rows if row["text"] == "Çocuk kitab-ı oku-du"]
    assert (row["side"], row["outcome"], row["words"]) == ("for", "SOV", "S: Çocuk, O: kitab-ı, V: oku-du")

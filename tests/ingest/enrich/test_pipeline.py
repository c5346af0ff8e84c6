import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.enrich.data_model import Link
from ingest.enrich.pipeline import MAX_EXAMPLE_WORDS, enrich_examples
from ingest.example import Example, Language, Node
from ontology.grams import GramTable

CAT_ATE_FISH = "The/DT/2/det cat/NN/3/nsubj ate/VBD/0/root/eat fish/NN/3/obj"
DENIED_GUILT = "She/PRP/2/nsubj denied/VBD/0/root/deny any/DT/4/det guilt/NN/2/obj"


def format_nodes(enriched):
    return [f"{node.pos} {node.head} {node.relation}" for node in enriched.tree]


def list_leaf_indices(phrase):
    if phrase.word_index is not None:
        return [phrase.word_index]
    return [word_index for child in phrase.children for word_index in list_leaf_indices(child)]


def assert_well_formed(enriched):
    tree = enriched.tree
    assert len(tree) == len(enriched.example.words)
    assert [node.relation for node in tree if node.head == 0] == ["root"]
    assert [node.head for node in tree if node.relation == "root"] == [0]
    reachable = {0}
    for _ in tree:
        reachable |= {number for number, node in enumerate(tree, 1) if node.head in reachable}
    assert len(reachable) == len(tree) + 1
    for relation in ("nsubj", "obj"):
        heads = [node.head for node in tree if node.relation.startswith(relation)]
        assert len(heads) == len(set(heads))
    assert all(0 <= item.confidence <= 1 for item in (*tree, *enriched.links))
    assert list_leaf_indices(enriched.phrases) == list(range(len(tree)))


def test_english_tree_is_projected_onto_welsh(welsh_example):
    assert [node.head for node in welsh_example.tree] == [0, 3, 1, 1, 6, 1, 1]
    assert [node.relation for node in welsh_example.tree][:6] == ["root", "det", "nsubj", "obj", "case", "obl"]
    assert {node.method for node in welsh_example.tree[:6]} == {"projected"}


def test_unaligned_words_are_tagged_and_attached_by_their_grams(enrich_example):
    japanese = enrich_example("neko ga sakana o tabe-ta", "cat NOM fish ACC eat-PST", CAT_ATE_FISH)
    assert format_nodes(japanese) == ["NOUN 5 nsubj", "ADP 1 case", "NOUN 5 obj", "ADP 3 case", "VERB 0 root"]
    assert japanese.tree[1].method == "predicted"


def test_language_statistics_determine_attachment_side_of_marker(enrich_rows):
    def predict_marker_head(context_rows):
        results = enrich_rows([("miu ko sak tam", "cat CASE fish eat", CAT_ATE_FISH), *context_rows * 4])
        return results[0].tree[1].head

    dog_slept = "The/DT/2/det dog/NN/3/nsubj slept/VBD/0/root/sleep"
    assert predict_marker_head([("wan ko nem", "dog CASE sleep", dog_slept)]) == 1
    assert predict_marker_head([("ko wan nem", "CASE dog sleep", dog_slept)]) == 3


def test_dative_experiencer_is_not_subject(enrich_example):
    russian = enrich_example(
        "mne nrav-itsja knig-a",
        "1SG.DAT like-PRS.3SG book-NOM",
        "I/PRP/2/nsubj like/VBP/0/root the/DT/4/det book/NN/2/obj",
    )
    assert russian.tree[0].relation in ("iobj", "obl")
    assert russian.tree[2].relation == "nsubj"


def test_ergative_is_subject_despite_english_passive(enrich_example):
    basque = enrich_example(
        "otso-ak ardi-a jan",
        "wolf-ERG sheep-ABS eat.PST",
        "Sheep/NN/3/nsubj:pass were/VBD/3/aux:pass/be eaten/VBN/0/root/eat by/IN/5/case wolves/NNS/3/obl:agent/wolf",
    )
    assert [node.relation for node in basque.tree] == ["nsubj", "obj", "root"]


def test_passive_patient_is_subject_despite_english_active(enrich_example):
    passive = enrich_example("ikan di-makan kucing", "fish PASS-eat cat", CAT_ATE_FISH)
    assert [node.relation for node in passive.tree] == ["nsubj:pass", "root", "obl:agent"]
    assert passive.tree[0].method == "gloss"


def test_genitive_is_possessor(enrich_example):
    turkish = enrich_example("ev-in kapı-sı", "house-GEN door-3SG", "door/NN/0/root of/IN/3/case house/NN/1/nmod")
    assert format_nodes(turkish) == ["NOUN 2 nmod:poss", "NOUN 0 root"]


def test_punctuation_is_a_leaf(enrich_example):
    german = enrich_example("Katzen fraßen Fisch .", ["cats", "ate", "fish", None], CAT_ATE_FISH)
    assert german.tree[3] == Node("PUNCT", 2, "punct", "rule", 1.0)


@pytest.mark.parametrize(
    ("words", "glosses", "english"),
    [
        ("neko sakana tabeta", "cat eat", CAT_ATE_FISH),
        ("neko sakana tabeta", "", CAT_ATE_FISH),
        ("neko sakana tabeta", "cat fish eat", ""),
        ("neko " * (MAX_EXAMPLE_WORDS + 1), "cat " * (MAX_EXAMPLE_WORDS + 1), CAT_ATE_FISH),
    ],
    ids=["misaligned", "unglossed", "untranslated", "too long"],
)
def test_unprojectable_example_gets_no_tree(enrich_example, words, glosses, english):
    result = enrich_example(words, glosses, english)
    assert (result.links, result.tree, result.phrases) == ((), (), None)


def test_source_tree_is_preserved(enrich_example):
    tree = (Node("NOUN", 0, "root"), Node("VERB", 1, "acl"))
    result = enrich_example("neko tabeta", "cat ate", CAT_ATE_FISH, given_tree=tree)
    assert result.tree == tree
    assert len(result.links) == 2


def test_two_hundred_words_get_one_tree(enrich_example):
    clause = "cats/NNS/{0}/nsubj/cat ate/VBD/0/root/eat fish/NN/{0}/obj"
    english = " ".join(clause.format(3 * number + 2) for number in range(40))
    assert_well_formed(enrich_example("neko ga sakana o tabeta " * 40, "cat NOM fish ACC eat.PST " * 40, english))


GLOSSES = ["cat", "cat-ERG", "fish-ACC", "fish-DAT", "eat", "eat-PASS", "the", "in", "and", "3SG", "NEG", ".", None]


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.tuples(st.sampled_from(["ka", "=mi", "tu-s", ",", "∅"]), st.sampled_from(GLOSSES)), min_size=1))
def test_arbitrary_glossed_words_get_well_formed_tree(enrich_example, pairs):
    english = f"{CAT_ATE_FISH} and/CC/7/cc it/PRP/7/nsubj sat/VBD/3/conj/sit in/IN/10/case the/DT/10/det sun/NN/7/obl"
    words, glosses = zip(*pairs, ("?", "Q"), strict=True)
    assert_well_formed(enrich_example(words, glosses, english))


def test_clause_final_adposition_is_verb_particle_unless_it_translates_an_adposition(enrich_rows):
    english = "He/PRP/2/nsubj sleeps/VBZ/0/root/sleep in/IN/4/case town/NN/2/obl"
    context = [("er schläft in Stadt", "he sleeps in town", english)] * 8
    rows = [
        ("Sie stritt jede Schuld ab", "she denied any guilt off", DENIED_GUILT),
        ("er schläft Stadt in", "he sleeps town in", english),
    ]
    last_nodes = [result.tree[-1] for result in enrich_rows([*rows, *context])[:2]]
    assert [(node.head, node.relation) for node in last_nodes] == [(2, "compound:prt"), (3, "case")]


def test_given_links_replace_predicted_links_of_their_example(build_parse):
    english = build_parse("Ama/NNP/2/nsubj saw/VBD/0/root/see Kofi/NNP/2/obj")
    example = Example(("ta", "hu", "ko"), ("elder", "see", "chief"), "Ama saw Kofi")
    links = tuple(Link(word, None, token, "correction", 1.0) for word, token in enumerate((2, 1, 0)))
    unchanged, corrected = enrich_examples(
        [example] * 2, {example.translation: english}, GramTable.load(), given_links={1: links}
    )
    assert corrected.links == links
    assert "correction" not in {link.method for link in unchanged.links}
    assert [node.relation for node in corrected.tree] == ["obj", "root", "nsubj"]


def test_result_does_not_depend_on_other_languages_in_call(build_parse):
    parses = {"ate": build_parse(CAT_ATE_FISH), "denied": build_parse(DENIED_GUILT)}
    rows = [
        ("neko ga sakana o tabe-ta ,", "cat NOM fish ACC eat-PST ,", "ate"),
        ("Sie stritt jede Schuld ab", "she denied any guilt off", "denied"),
        (". ?", ". ?", "ate"),
        ("ga neko", "NOM cat", "ate"),
    ]
    examples = [
        Example(tuple(words.split()), tuple(glosses.split()), translation, Language(f"Language {index}"))
        for index, (words, glosses, translation) in enumerate(rows)
    ]
    expected = [enrich_examples([example], parses, GramTable.load())[0] for example in examples]
    assert enrich_examples(examples, parses, GramTable.load()) == expected

from itertools import chain

from kb.profile import read_profile
from kb.sparql.name_lookup import find_language


def get_case_inventory(kb, language):
    return {item.concept: item for item in read_profile(kb, find_language(kb, language)).inventories["case"]}


def test_case_lists_its_morphs_and_counts(examples_kb):
    ergative = get_case_inventory(examples_kb, "Basque")["gold:ErgativeCase"]
    assert (ergative.examples, ergative.morphs, ergative.tentative) == (12, {"-k": 8, "-ek": 4}, False)


def test_clitic_is_written_with_an_equals_sign(examples_kb):
    assert list(get_case_inventory(examples_kb, "Japanese")["gold:AccusativeCase"].morphs) == ["=o"]


def test_duplicates_count_once_and_starred_examples_are_ignored(kb, write_examples):
    locative = "ev-de uyu-du / house-LOC sleep-PST / He slept at home."
    starred = "*kedi-k uyu-du / cat-ERG sleep-PST / The cat slept."
    kb.add(
        write_examples("a.jsonl", locative, starred),
        write_examples("b.jsonl", locative, work="More model-written ones"),
    )
    assert {concept: (item.examples, item.tentative) for concept, item in get_case_inventory(kb, "tur").items()} == {
        "gold:LocativeCase": (1, True)
    }


def get_items(kb, language="tur"):
    return {item.concept: item for item in chain.from_iterable(kb.profile(language).inventories.values())}


def test_pronouns_articles_and_names_are_not_exponents(kb, write_examples):
    kb.add(
        write_examples(
            "a.jsonl",
            "biz kedi-ler-i gör-dü-k / 1PL cat-PL-ACC see-PST-1PL / We saw the cats.",
            "Fatma Ali-yi gör-dü / F.NOM A.-ACC see-PST / Fatma saw Ali.",
            "Mehmet-Ø kendi-ni gör-dü / M.-NOM REFL-ACC see-PST / Mehmet saw himself.",
            "l-arbre uzun / DEF.PL-tree tall / The trees are tall.",
            "die geldi / DEF.PL come.PST / They came.",
        )
    )
    assert {concept: list(item.morphs) for concept, item in get_items(kb).items()} == {
        "gold:PluralNumber": ["-ler"],
        "gold:AccusativeCase": ["-i", "-ni", "-yi"],
        "gold:NominativeCase": [],
        "gold:PastTense": ["-dü"],
    }


def test_apostrophe_variants_are_one_exponent(kb, write_examples):
    forms = ("moju-s'", "breju-s'", "odevaju-s’")
    kb.add(write_examples("a.jsonl", *(f"{form} / wash-REFL / I wash." for form in forms), language="rus"))
    assert get_items(kb, "rus")["gg:Reflexive"].morphs == {"-s'": 3}


def test_gender_of_a_pronoun_with_one_form_is_tentative(kb, write_examples):
    examples = [
        f"hän {form} / 3SG.{gender} {gloss}.PST / {pronoun} did {gloss}."
        for form, gloss in (("tuli", "come"), ("meni", "go"), ("nukkui", "sleep"))
        for gender, pronoun in (("M", "He"), ("F", "She"))
    ]
    kb.add(write_examples("a.jsonl", *examples, language="fin"))
    confirmed = {concept for concept, item in get_items(kb, "fin").items() if not item.tentative}
    assert confirmed == {"gold:PastTense", "gold:SingularNumber"}


def test_concept_from_one_minor_work_is_tentative(kb, write_examples):
    nouns = {"ev": "house", "el": "hand", "göl": "lake", "köy": "village", "yer": "ground", "deniz": "sea"}
    major = [f"{form}-de / {gloss}-LOC / at the {gloss}" for form, gloss in nouns.items()]
    minor = [f"{form}-ne / {gloss}-ERG / the {gloss}" for form, gloss in list(nouns.items())[:3]]
    kb.add(write_examples("a.jsonl", *major), write_examples("b.jsonl", *minor, work="Another model-written work"))
    assert {concept: (item.tentative, item.morphs) for concept, item in get_items(kb).items()} == {
        "gold:LocativeCase": (False, {"-de": 6}),
        "gold:ErgativeCase": (True, {}),
    }

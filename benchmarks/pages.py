"""Times every kind of page and search on a knowledge base, with no URL requested twice.

    python benchmarks/pages.py KB [--each N]

Requests go through the WSGI application in this process, after it has loaded what `glossgraph serve` preloads.
"""

import argparse
import random
import statistics
import time
from itertools import cycle, pairwise
from urllib.parse import urlencode

from kb import KnowledgeBase
from kb.sparql.client import SparqlClient
from kb.text_table import format_table
from kb.web import create_app
from kb.web.preloading import preload_application
from ontology.namespaces import compact_iri

LISTS = ["", "languages", "families", "concepts", "constructions", "parameters", "sources", "vocabulary", "api", "void"]
LANGUAGE_QUESTIONS = ("marker-functions", "affix-templates", "argument-flagging", "lexemes")
BROAD = [
    {},
    {"concept": "case"},
    {"concept": "number"},
    {"translation": "the"},
    {"translation": "the", "concept": "case"},
    {"gram": "3SG"},
    {"gram": "SG", "marking": "suffix"},
    {"marking": "affix"},
    {"grammaticality": "grammatical"},
    {"construction": "word-order-svo"},
    {"value": "83A=OV"},
    {"family": "Indo-European"},
]


class Sampler:
    """Samples a language, concept or word in proportion to its frequency in the examples."""

    def __init__(self, graph: SparqlClient, sample_size: int) -> None:
        self.graph, self.sample_size, self.random = graph, sample_size, random.Random(1)
        self.examples = self.random.sample(graph.search().iris(), min(20 * sample_size, graph.search().total))

    def sample_values(self, path: str) -> list[str]:
        """Return distinct values of the property `path` for random examples."""
        values_seen: dict[str, None] = {}
        for example in self.examples:
            if values := sorted(
                row["value"] for row in self.graph.select(f"SELECT ?value {{ <{example}> {path} ?value }}")
            ):
                values_seen[self.random.choice(values)] = None
            if len(values_seen) == self.sample_size:
                break
        return list(values_seen)

    def sample_paths(self, path: str) -> list[str]:
        return [iri.removeprefix(self.graph.base) for iri in self.sample_values(path)]


def build_search_paths(*criteria: dict[str, object]) -> list[str]:
    return [f"search?{urlencode(criterion)}" for criterion in criteria]


def build_paths(sampler: Sampler) -> dict[str, list[str]]:
    concepts = [compact_iri(iri) for iri in sampler.sample_values("gg:exemplifies") if compact_iri(iri) != iri]
    constructions = sampler.sample_values("gg:hit/gg:construction/skos:notation")
    languages, words = sampler.sample_values("dct:language"), sampler.sample_values("gg:translationToken")
    parameters = sampler.sample_values("^gg:evidenceFor/gg:parameter/skos:notation")
    single = {
        "language": languages,
        "family": sampler.sample_values("dct:language/gg:family"),
        "concept": concepts,
        "gram": sampler.sample_values("gg:hasGram"),
        "gloss": sampler.sample_values("gg:glossToken"),
        "form": sampler.sample_values("gg:formToken"),
        "translation": words,
        "construction": constructions,
        "value": sampler.sample_values("^gg:evidenceFor/gg:value/skos:notation"),
        "source": sampler.sample_values("dct:source"),
    }
    drawn = [
        sampler.random.sample([name for name in single if single[name]], 2) for _ in range(2 * sampler.sample_size)
    ]
    page_count = sampler.graph.search().count_pages()
    return {
        "lists": LISTS,
        "language": sampler.sample_paths("dct:language"),
        "evidence": sampler.sample_paths("^gg:evidenceFor"),
        "family": sampler.sample_paths("dct:language/gg:family"),
        "work": sampler.sample_paths("dct:source"),
        "example": [iri.removeprefix(sampler.graph.base) for iri in sampler.examples[: sampler.sample_size]],
        "word": sampler.sample_paths("ligt:hasWords/ligt:item"),
        "concept": [f"concept/{name}" for name in concepts],
        "construction": [f"construction/{name}" for name in constructions],
        "parameter": [f"parameter/{name}" for name in parameters],
        "crossing": [f"crossing?rows={one}&columns={other}" for one, other in pairwise(parameters)],
        "lexicon": [f"{path}/lexicon" for path in sampler.sample_paths("dct:language")],
        "morphology of a language": [
            f"morphology/{question}?language={language.rpartition('/')[2]}"
            for language, question in zip(languages, cycle(LANGUAGE_QUESTIONS))
        ],
        "morphology of a concept": [f"morphology/concept-markers?concept={name}" for name in concepts],
        "search, one criterion": build_search_paths(
            *({name: value} for name, values in single.items() for value in values)
        ),
        "search, two criteria": build_search_paths(
            *({name: sampler.random.choice(single[name]) for name in two} for two in drawn)
        ),
        "search, marked by a suffix": build_search_paths(
            *({name: value, "marking": "suffix"} for name in ("concept", "gram") for value in single[name])
        ),
        "search, wildcard": build_search_paths(
            *({"form": f"{form[:3]}*"} for form in single["form"] if form.isalpha())
        ),
        "search, pattern": build_search_paths(*({"pattern": f"[concept={name}] [pos=verb]"} for name in concepts)),
        "search, concordance": build_search_paths(*({"gram": gram, "sort": "left"} for gram in single["gram"])),
        "search, a later page": build_search_paths(
            *({"page": page} for page in range(1, page_count, page_count // sampler.sample_size + 1))
        ),
        "search, broad": build_search_paths(*BROAD),
    }


def summarize_times(name: str, times: dict[str, float]) -> tuple[object, ...]:
    ranked = sorted(times.values())
    figures = (statistics.median(ranked), ranked[-(-95 * len(ranked) // 100) - 1], ranked[-1])
    return name, len(ranked), *(f"{figure:.0f}" for figure in figures), "/" + max(times, key=times.__getitem__)[:60]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kb")
    parser.add_argument("--each", type=int, default=20, help="URLs of each kind")
    arguments = parser.parse_args()
    kb = KnowledgeBase(arguments.kb)
    app = create_app(kb)
    preload_application(app)
    client = app.test_client()
    rows, all_times = [], {}
    for kind, paths in build_paths(Sampler(kb.snapshot(), arguments.each)).items():
        times = {}
        for path in dict.fromkeys(paths):
            start = time.perf_counter()
            response = client.get(f"/{path}")
            times[path] = 1000 * (time.perf_counter() - start)
            if response.status_code != 200:
                raise SystemExit(f"/{path} answered {response.status_code}")
        rows += [summarize_times(kind, times)] if times else []
        all_times |= times
    header = ("page", "requests", "median ms", "p95 ms", "max ms", "slowest")
    print(*format_table([header, *rows, summarize_times("all", all_times)]), sep="\n")


if __name__ == "__main__":
    main()

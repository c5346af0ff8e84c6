"""The baseline for building the same graph: Stanza's unmodified pipeline, and rdflib's `Graph.add` on oxrdflib."""

import tempfile
import time
from unittest.mock import patch

import rdflib
import stanza
import torch
from oxrdflib import OxigraphStore
from oxrdflib._converter import from_ox
from pyoxigraph import RdfFormat, Store, parse

from ingest.enrich.english.lexicon import get_lemma
from ingest.enrich.english.stanza_batches import TaggedWord
from ingest.enrich.english.stanza_parser import ParsedWord
from kb.pipeline.jobs import BatchJob, ExampleWithIris, derive_examples
from kb.rdf.iris import DEFAULT_BASE, build_example_iri, build_work_iri
from kb.storage.manifest import Settings


class PlainParser:
    """Parses all sentences in one call, which is the fastest use of Stanza's public interface."""

    def __init__(self, models):
        self.pipeline = stanza.Pipeline(
            "en",
            dir=str(models),
            processors="pos,depparse",
            download_method=None,
            pos_check_requirements=False,
            depparse_pretagged=True,
            logging_level="FATAL",
        )
        for processor in self.pipeline.processors.values():
            processor.trainer.model.float()

    def parse(self, sentences):
        sentences = list(sentences)
        words = [
            [{"id": index, "text": form, "lemma": form} for index, form in enumerate(forms, 1)] for forms in sentences
        ]
        document = self.pipeline(stanza.Document(words))
        return {
            forms: [_convert_word(word) for word in sentence.words]
            for forms, sentence in zip(sentences, document.sentences, strict=True)
        }


def _convert_word(word):
    tagged = TaggedWord(word.text, get_lemma(word.text, word.xpos), word.upos, word.xpos, word.feats or "_")
    return ParsedWord(tagged, word.head, word.deprel)


def measure_baseline_seconds(examples, models):
    torch.set_num_threads(1)
    items = [
        ExampleWithIris(
            build_example_iri(DEFAULT_BASE, str(index)), build_work_iri(DEFAULT_BASE, example.work, ""), example
        )
        for index, example in enumerate(examples)
    ]
    parser = PlainParser(models)
    with (
        tempfile.TemporaryDirectory() as directory,
        patch("ingest.enrich.english.parsing.load_parser", return_value=parser),
    ):
        graph = rdflib.Graph(OxigraphStore(store=Store(directory)))
        start = time.perf_counter()
        job = BatchJob(Settings(), items, {}, {item.iri for item in items})
        for quad in parse(derive_examples(job).nquads, RdfFormat.N_QUADS):
            graph.add(from_ox(quad.triple))
        return time.perf_counter() - start

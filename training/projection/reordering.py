"""Derives artificial languages from labeled examples by changing their word order and their function words.

Unlike synthetic sentences, these retain real glosses and real differences between a sentence and its translation.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import msgspec
from conventions import promote_content_words
from corpora import LabeledExample

# The relations of a group change sides together. The others, such as conj and flat, retain their side.
_REVERSIBLE_GROUPS = (
    ("obj", "iobj", "obl", "xcomp", "ccomp"),
    ("aux", "cop"),
    *((relation,) for relation in ("nsubj", "case", "mark", "det", "amod", "nummod", "nmod", "acl", "advmod")),
)
_OMISSIBLE_RELATIONS = ("det", "aux", "cop", "case", "mark", "cc", "discourse")
_REVERSAL_PROBABILITY = 0.3
_OMISSION_PROBABILITY = 0.2
_CLITIC_MARK_REMOVAL_PROBABILITY = 0.4


class VariantLanguage:
    """A random set of changes to a language, seeded with `name`."""

    def __init__(self, name: str) -> None:
        generator = random.Random(name)
        reversed_groups = [group for group in _REVERSIBLE_GROUPS if generator.random() < _REVERSAL_PROBABILITY]
        self._reversed_relations = {relation for group in reversed_groups for relation in group}
        self._omitted_relations = {name for name in _OMISSIBLE_RELATIONS if generator.random() < _OMISSION_PROBABILITY}
        self._marks_clitics = generator.random() >= _CLITIC_MARK_REMOVAL_PROBABILITY

    def convert_example(self, labeled: LabeledExample) -> LabeledExample:
        """Return `labeled`, which must have tags and relations, in this language."""
        heads, relations = promote_content_words(labeled.heads, labeled.pos_tags, labeled.relations)
        dependents = defaultdict(list)
        for index, head in enumerate(heads):
            if relations[index] not in self._omitted_relations or index + 1 in heads:
                dependents[head - 1].append(index)
        order = [index for root in dependents[-1] for index in self._iter_subtree(root, dependents, relations)]
        numbers = {0: 0} | {index + 1: number for number, index in enumerate(order, 1)}

        def convert_line(texts: Sequence[str | None]) -> tuple[str, ...]:
            return tuple(self._convert_boundary(texts[index] or "", relations[index]) for index in order)

        example = labeled.example
        return replace(
            labeled,
            example=msgspec.structs.replace(
                example, words=convert_line(example.words), glosses=convert_line(example.glosses)
            ),
            heads=[numbers[heads[index]] for index in order],
            pos_tags=[labeled.pos_tags[index] for index in order],
            relations=[relations[index] for index in order],
            link_offsets=None,
        )

    def _iter_subtree(
        self, head: int, dependents: dict[int, list[int]], relations: Sequence[str | None]
    ) -> Iterator[int]:
        """Yield the word indices of the subtree of `head` in their new order."""
        offsets = {
            index: head - index if relations[index] in self._reversed_relations else index - head
            for index in dependents[head]
        }
        for index in sorted([head, *offsets], key=lambda index: offsets.get(index, 0)):
            yield from [head] if index == head else self._iter_subtree(index, dependents, relations)

    def _convert_boundary(self, text: str, relation: str | None) -> str:
        """Return the form or gloss `text` with its clitic boundary on the side of its host, or without it."""
        bare_text = text.strip("=")
        if bare_text and not self._marks_clitics:
            return bare_text
        if relation not in self._reversed_relations:
            return text
        return "=" * text.endswith("=") + bare_text + "=" * text.startswith("=")

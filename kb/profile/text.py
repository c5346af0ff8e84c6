"""Format a profile as plain text. The values and inventories are kept to about two screens."""

import textwrap
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby, islice
from operator import attrgetter

from kb.profile.loader import InventoryItem, Profile, ProfileValue, Section
from kb.text_table import format_table, sanitize_text

_LINE_WIDTH = 118
_MAX_MORPHS_PER_ITEM = 4
_MAX_OUTCOMES_PER_VALUE = 4
_STATED_VALUES_SECTION = "stated-values"  # always shown, since it may contradict an inferred value


def format_profile(profile: Profile, section_names: Collection[str]) -> str:
    """Return the values and inventories of `profile`, followed by the sections in `section_names`."""
    section_names = {*section_names, _STATED_VALUES_SECTION}
    codes = ", ".join(filter(None, (profile.glottocode, profile.iso)))
    confirmed_values = [value for value in profile.values if not value.tentative]
    blocks = {
        "Inferred values": _format_values(confirmed_values),
        "Tentative values, too uncertain to cite": _format_tentative_values(profile.values),
        "Splits and notes": [line for value in profile.values for line in _format_notes(value)],
        "Inventories": [line for item in profile.inventories.items() for line in _format_inventory(*item)],
    }
    sections = [
        (section.title, _format_section(section)) for section in profile.sections if section.name in section_names
    ]
    omitted_names = [section.name for section in profile.sections if section.name not in section_names]
    lines = [sanitize_text(f"{profile.name} ({codes})" if codes else profile.name), f"Examples: {profile.examples:,}"]
    for title, block_lines in [*blocks.items(), *sections]:
        if block_lines:
            lines += ["", title, *(f"  {line}" for line in block_lines)]
    lines += ["", *_wrap_text(f"Cite as: {profile.dataset.format_with_licence()}")]
    if omitted_names:
        lines += ["", *_wrap_text(f"Sections on request, with --section: {', '.join(omitted_names)}, or all")]
    return "\n".join(lines)


def _format_values(values: Sequence[ProfileValue]) -> list[str]:
    if not values:
        return ["none: the examples show too little"]
    rows = [("parameter", "value", "WALS", "confidence", "examples")]
    for value in values:
        wals_code = value.code if value.code[0].isdigit() else ""  # only WALS codes, such as 81A-1, start with a digit
        counts = _format_counts(value.counts, _MAX_OUTCOMES_PER_VALUE)
        rows.append((value.name, value.value, wals_code, f"{value.confidence:.2f}", counts))
    return format_table(rows)


def _format_notes(value: ProfileValue) -> Iterator[str]:
    for factor, splits in groupby(value.splits, attrgetter("factor")):
        contexts = ", ".join(f"{split.outcome} ({split.context}, {split.examples})" for split in splits)
        yield from _wrap_text(f"{value.name}, split by {factor}: {contexts}")
    if value.explanation and not value.tentative:
        yield from _wrap_text(f"{value.name}: {value.explanation}")


def _format_tentative_values(values: Sequence[ProfileValue]) -> list[str]:
    return format_table(
        [
            (value.name, value.value, _format_counts(value.counts, _MAX_OUTCOMES_PER_VALUE))
            for value in values
            if value.tentative
        ]
    )


def _format_inventory(category: str, items: Sequence[InventoryItem]) -> list[str]:
    """Return a paragraph such as "case: ergative 12 (-k 8, -ek 4); tentative: dative 1"."""
    confirmed = "; ".join(_format_item(category, item) for item in items if not item.tentative)
    tentative = ", ".join(f"{_format_short_name(category, item)} {item.examples}" for item in items if item.tentative)
    return _wrap_text(f"{category}: {'; '.join(filter(None, (confirmed, tentative and f'tentative: {tentative}')))}")


def _format_item(category: str, item: InventoryItem) -> str:
    morphs = f" ({_format_counts(item.morphs, _MAX_MORPHS_PER_ITEM)})" if item.morphs else ""
    return f"{_format_short_name(category, item)} {item.examples}{morphs}"


def _format_short_name(category: str, item: InventoryItem) -> str:
    return item.name.removesuffix(f" {category}")


def _format_section(section: Section) -> list[str]:
    header = list(section.rows[0])
    return format_table([header, *(list(row.values()) for row in section.rows)])


def _format_counts(counts: Mapping[str, int], max_entries: int) -> str:
    """Format `counts` as "SOV 12, SVO 3", with an ellipsis in place of the entries after `max_entries`."""
    text = ", ".join(f"{name} {count}" for name, count in islice(counts.items(), max_entries))
    return f"{text}, ..." if len(counts) > max_entries else text


def _wrap_text(text: str) -> list[str]:
    return textwrap.wrap(sanitize_text(text), _LINE_WIDTH, subsequent_indent="  ", break_on_hyphens=False)

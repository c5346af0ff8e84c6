"""Stores each source's content as it was read, so that the original file is never needed again."""

import hashlib
import io
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec

from ingest.example import Example, ReferenceValue
from ingest.jsonl_records import dump_jsonl, load_jsonl
from kb.storage.directory import KnowledgeBaseDirectory
from kb.storage.generation import CorruptStorageError
from kb.storage.manifest import SourceEntry

_EXAMPLES_MEMBER = "examples.jsonl"
_VALUES_MEMBER = "values.json"
_IDS_MEMBER = "ids.json"
_DIGEST_LENGTH = 32
_decode_value = msgspec.json.Decoder(ReferenceValue).decode


@dataclass(frozen=True)
class SourceContent:
    """The content of a source archive."""

    examples: list[Example]
    reference_values: list[ReferenceValue]
    example_ids: list[str]  # parallel to `examples`; empty in format 1, which did not store them


class _TranslatedExample(msgspec.Struct, gc=False):
    translation: str | None = None


class SerializedSource:
    """The examples and reference values of a source, ready to be compared with a stored source or written."""

    def __init__(self, examples: Sequence[Example], reference_values: Sequence[ReferenceValue]) -> None:
        # The path is omitted, so that the digest does not depend on how the file was reached.
        self._examples = dump_jsonl([msgspec.structs.replace(example, file=None) for example in examples])
        self._values = msgspec.json.encode(reference_values)
        self.digest = _hash_bytes(self._examples + self._values)

    def write_archive(self, directory: KnowledgeBaseDirectory, example_ids: Sequence[str]) -> str:
        """Write the content with `example_ids` to `directory`; return the name of the archive."""
        ids = msgspec.json.encode(example_ids)
        buffer = io.BytesIO()
        with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(_EXAMPLES_MEMBER, self._examples)
            archive.writestr(_VALUES_MEMBER, self._values)
            archive.writestr(_IDS_MEMBER, ids)
        name = f"{_hash_bytes(self.digest.encode() + ids)}.zip"
        directory.write_archive(name, buffer.getvalue())
        return name


def _hash_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:_DIGEST_LENGTH]


def load_source(directory: KnowledgeBaseDirectory, entry: SourceEntry) -> SourceContent:
    """Return the content of the archive of `entry`."""
    with _open_archive(directory, entry) as archive:
        return SourceContent(load_jsonl(archive.read(_EXAMPLES_MEMBER)), _read_values(archive), _read_ids(archive))


def load_source_examples(directory: KnowledgeBaseDirectory, entry: SourceEntry) -> SourceContent:
    """Return the content of the archive of `entry` without its reference values, which can be very many."""
    with _open_archive(directory, entry) as archive:
        return SourceContent(load_jsonl(archive.read(_EXAMPLES_MEMBER)), [], _read_ids(archive))


def load_reference_values(directory: KnowledgeBaseDirectory, entry: SourceEntry) -> list[ReferenceValue]:
    """Return the reference values of `entry`, without decoding its examples."""
    with _open_archive(directory, entry) as archive:
        return _read_values(archive)


def load_translations(directory: KnowledgeBaseDirectory, entry: SourceEntry) -> list[str]:
    """Return the translations of the examples of `entry`, without decoding their other fields."""
    with _open_archive(directory, entry) as archive:
        examples = msgspec.json.Decoder(_TranslatedExample).decode_lines(archive.read(_EXAMPLES_MEMBER))
    return [example.translation for example in examples if example.translation]


def load_example_ids(directory: KnowledgeBaseDirectory, entry: SourceEntry) -> list[str]:
    """Return the example ids of `entry`, without decoding its examples."""
    with _open_archive(directory, entry) as archive:
        return _read_ids(archive)


def _read_values(archive: ZipFile) -> list[ReferenceValue]:
    """Decode the reference values. Consecutive ones share an equal work, whose copies would take most of the memory."""
    values: list[ReferenceValue] = []
    for encoded in msgspec.json.decode(archive.read(_VALUES_MEMBER), type=list[msgspec.Raw]):
        value = _decode_value(encoded)
        is_repeated = values and values[-1].work == value.work
        values.append(msgspec.structs.replace(value, work=values[-1].work) if is_repeated else value)
    return values


def _read_ids(archive: ZipFile) -> list[str]:
    return msgspec.json.decode(archive.read(_IDS_MEMBER), type=list[str]) if _IDS_MEMBER in archive.namelist() else []


@contextmanager
def _open_archive(directory: KnowledgeBaseDirectory, entry: SourceEntry) -> Iterator[ZipFile]:
    path = directory.sources / entry.archive_name
    try:
        with ZipFile(path) as archive:
            yield archive
    except (FileNotFoundError, BadZipFile, KeyError, zlib.error) as error:
        raise CorruptStorageError(path, error, f"add {entry.name} again, or remove it") from error

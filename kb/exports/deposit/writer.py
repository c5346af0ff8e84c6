"""Writes a deposit. Its bytes depend only on the version of the knowledge base and on the software."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path

from pyoxigraph import RdfFormat, parse

from kb.citation import read_citation
from kb.exports import DirectoryFormat, find_format
from kb.exports.compression import compress_stream, to_stream_format, write_zip_archive
from kb.exports.corrections import serialize_corrections
from kb.exports.csv import escape_cell, format_rows
from kb.exports.deposit.metadata import FILE_DESCRIPTIONS, Deposit, format_readme, format_zenodo_metadata
from kb.exports.deposit.rights import Credit, list_credits, summarize_conflicts
from kb.exports.deposit.sorted_lines import sort_lines
from kb.exports.file_output import report_progress, write_format
from kb.profile import read_profile, render
from kb.profile.rendering import build_file_name
from kb.progress import create_progress_bar
from kb.rdf.ntriples import serialize_ntriples
from kb.search import Matches, Search, run_search
from kb.storage.snapshot import Snapshot
from ontology.errors import GlossgraphError

_PROFILE_FORMATS = ("json", "turtle", "xml")
_CHECKSUMS_FILENAME = "SHA256SUMS"
_CONTROL_BYTES = bytes([*range(0x0A), *range(0x0B, 0x20), 0x7F])
_NONCHARACTER_PREFIX = b"\xef\xbf"  # of U+FFFE and U+FFFF in UTF-8


def write_deposit(
    snapshot: Snapshot, path: Path, has_permission: bool = False, shows_progress: bool = False
) -> Deposit:
    """Write the deposit of `snapshot` to the new directory or zip archive `path`; return its description.

    `has_permission` states that the user may publish every work, whatever its licence.
    """
    path = path.expanduser()
    if path.is_file() or any(path.glob("[!.]*")):
        raise GlossgraphError(f"{path} exists, and a deposit replaces nothing; give a new directory or .zip file")
    citation = read_citation(snapshot)
    if not (citation.creators and citation.licence):
        options = ["--creator NAME"] * (not citation.creators) + ["--licence ID"] * (not citation.licence)
        raise GlossgraphError(
            f"a deposit needs a creator and a licence; run `glossgraph metadata {' '.join(options)}` first"
        )
    matches = run_search(snapshot, Search())
    credits = list_credits(matches, citation.licence)
    if has_permission:
        credits = [credit._replace(conflict="") for credit in credits]
    deposit = Deposit(citation, summarize_conflicts(credits))
    write_files = partial(_write_files, snapshot, deposit, credits, shows_progress)
    write_format(DirectoryFormat("a deposit", tuple(FILE_DESCRIPTIONS), write_files), matches, path)
    return deposit


def _write_files(
    snapshot: Snapshot,
    deposit: Deposit,
    credits: Sequence[Credit],
    shows_progress: bool,
    matches: Matches,
    directory: Path,
) -> None:
    triples = sort_lines(map(_normalize_escapes, report_progress(snapshot.iter_ntriples(), shows_progress)), directory)
    chunks_by_name: dict[str, Iterable[bytes]] = {
        "dump.nt.gz": compress_stream(triples),
        "cldf.zip": to_stream_format(find_format("cldf")).iter_chunks(matches),
        "corrections.csv": [serialize_corrections(snapshot, only_applied=True)],
        "works.csv": [_format_credits(credits)],
        "olac.xml": to_stream_format(find_format("olac")).iter_chunks(matches),
        "zenodo.json": [format_zenodo_metadata(deposit, matches, credits).encode()],
        "README.txt": [format_readme(deposit, matches).encode()],
    }
    for name, chunks in chunks_by_name.items():
        with (directory / name).open("wb") as file:
            file.writelines(chunks)
    write_zip_archive(directory / "profiles.zip", _iter_profiles(matches, shows_progress), deposit.citation.date)
    checksums = [_format_checksum(directory / name) for name in sorted(file.name for file in directory.iterdir())]
    (directory / _CHECKSUMS_FILENAME).write_bytes("".join(checksums).encode())


def _normalize_escapes(ntriples: bytes) -> bytes:
    """Return `ntriples` with the escapes of canonical N-Triples, some of which the columnar copy does not write."""
    if _NONCHARACTER_PREFIX not in ntriples and len(ntriples.translate(None, _CONTROL_BYTES)) == len(ntriples):
        return ntriples
    return serialize_ntriples(parse(ntriples, RdfFormat.N_TRIPLES, lenient=True))


def _format_credits(credits: Sequence[Credit]) -> bytes:
    rows = ([escape_cell(str(cell)) for cell in credit] for credit in credits)
    return format_rows([Credit._fields, *rows]).encode("utf-8-sig")


def _iter_profiles(matches: Matches, shows_progress: bool) -> Iterator[tuple[str, list[bytes]]]:
    iris = sorted(row["language"] for row in matches.graph.select("languages"))
    with create_progress_bar("writing profiles", "languages", len(iris), shows_progress) as bar:
        for iri in iris:
            profile = read_profile(matches.graph, iri)
            for format in _PROFILE_FORMATS:
                yield build_file_name(iri, format), [render(profile, format).encode()]
            bar.update(1)


def _format_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path.name}\n"

"""Limits far above real use. Past one, a document is refused at once."""

from clarifystl.documents.model import DocumentError

MEGABYTE = 1024 * 1024
FILE_BYTES = 50 * MEGABYTE
REQUIREMENT_CHARACTERS = 20_000
NESTING_LEVELS = 100
TABLE_COLUMNS = 1_000
TABLE_ROWS = 200_000
TABLE_CELLS = 10_000_000
PAGES = 5_000
XML_ELEMENTS = 10_000_000
ARCHIVE_BYTES = 200 * MEGABYTE
ARCHIVE_MEMBERS = 10_000


def check_file_size(size: int) -> None:
    if size > FILE_BYTES:
        raise DocumentError(f"larger than the limit of {FILE_BYTES // MEGABYTE} MB; split it")


def check_requirement_length(length: int, place: str) -> None:
    if length > REQUIREMENT_CHARACTERS:
        raise DocumentError(
            f"{place}: a requirement of {length:,} characters is past the limit of "
            f"{REQUIREMENT_CHARACTERS:,}; split it"
        )


def check_nesting(depth: int, place: str) -> None:
    if depth > NESTING_LEVELS:
        raise DocumentError(f"{place}: nested deeper than the limit of {NESTING_LEVELS} levels")


def check_table_size(rows: int, columns: int, cells: int = 0) -> None:
    if cells > TABLE_CELLS:
        raise DocumentError(f"a table has more than the limit of {TABLE_CELLS:,} cells")
    if columns > TABLE_COLUMNS:
        raise DocumentError(f"a table is wider than the limit of {TABLE_COLUMNS:,} columns")
    if rows > TABLE_ROWS:
        raise DocumentError(f"a table is longer than the limit of {TABLE_ROWS:,} rows")

"""Reads spreadsheet files."""

from collections.abc import Iterator
from typing import IO, Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum

from app.base.errors import BadInput
from app.transfer.columns import Columns
from app.transfer.packing import check_growth
from app.transfer.tables import header_score

# A workbook is held in memory.
MAX_UNPACKED_BYTES = 500_000_000


def sheet_rows(file: IO[bytes], size: int, columns: Columns) -> Iterator[list[Any]]:
    """The rows of the first sheet with the most known columns."""
    try:
        if is_zipfile(file):
            unpacked = sum(part.file_size for part in ZipFile(file).infolist())
            check_growth(size, unpacked, MAX_UNPACKED_BYTES)
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        sheets = (
            workbook.get_sheet_by_name(sheet.name, load_merged_cells=False)
            for sheet in workbook.sheets_metadata
            if sheet.typ == SheetTypeEnum.WorkSheet
        )
        filled = (sheet for sheet in sheets if sheet.height)
        best = max(filled, key=lambda sheet: header_score(sheet.iter_rows(), columns), default=None)
        for row in best.iter_rows(preserve_errors=True) if best else ():
            yield [cell.value if isinstance(cell, CellError) else cell for cell in row]
    except (CalamineError, BadZipFile) as error:
        raise BadInput(f"The file cannot be read as a workbook: {error}") from None

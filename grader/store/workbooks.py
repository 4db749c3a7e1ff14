"""Read the cells of a spreadsheet's own file (xlsx, ods or xls) as text. tables.py calls `sheets_of`.

The library calamine reads xlsx and ods, which are zips of XML. But it gives an empty cell for an error such as #DIV/0!,
and 0.5 for 50%, and a student's answer must not change like that unseen. So the XML is first rewritten, by the patterns
below, to hold those cells as the text that the spreadsheet shows. In xlsx, <c> is a cell, <f> its formula and <v> its
value.
"""

import re
import zlib
from io import BytesIO, StringIO
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from problems.errors import InputError

MAX_CELLS, MAX_UNPACKED = 5_000_000, 300 * 2**20
UNCALCULATED = "#FORMULA!"  # our own text for a formula that has no saved value
# What stands in a cell that has no value, like #NAME?, #DIV/0!, #N/A or LibreOffice's Err:502.
ERROR = re.compile(r"#[^\W\d_][\w/ ]{1,14}[!?]|#N/?[ADV]|#{3,}|#¿\w+\?|#¡[\w/]+!|Err:[0-9]{3}")

# An xlsx cell that is not empty, such as <c r="B12" s="1">, with the letters and digits of its address. An empty one
# ends in "/>".
_FILLED = re.compile(rb'<(?:\w+:)?c [^<>]*?\br="([A-Z]{1,3})([0-9]{1,7})"[^<>]*(?<!/)>')
# An xlsx cell with a formula and no saved value, such as <c r="B2"><f>1/3</f></c>. One with t="str" is a formula for
# text, which may truly have given nothing. The %b is filled in with what else counts as no value.
_FORMULA = rb'<c (r="\w+")(?![^<>]*t="str")[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v>%b</v>)?</c>'
# The attributes that make an ods cell an error.
_ODS_ERROR = re.compile(rb'office:value-type="\w+" office:(?:string-)?value="0?" calcext:value-type="error"')
_NUMBER = rb"(?P<value>-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,2})?)"
# An xlsx cell that holds a number, and has a style that may show it as a percentage: <c r="B2" s="3"><v>0.25</v></c>.
_STYLED_NUMBER = re.compile(
    rb'<c (?P<address>r="\w+") s="(?P<style>\d+)"(?: t="n")?>(?:<f\b[^<>]*(?:/>|>[^<]*</f>))?<v>%b</v></c>' % _NUMBER
)
# The attributes of an ods cell that is shown as a percentage.
_ODS_PERCENT = re.compile(rb'office:value-type="percentage" office:value="%b"' % _NUMBER)


def _check_extent(path: Path, sheet: bytes) -> None:
    """Refuse a sheet that reaches too far. It is read as a full rectangle, so one stray cell could take gigabytes."""
    cells = _FILLED.findall(sheet)
    column = max((letters for letters, _ in cells), key=lambda letters: (len(letters), letters), default=b"A")
    row = max((int(digits) for _, digits in cells), default=1)
    column_number = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(column)))
    if row * column_number > MAX_CELLS:
        raise InputError(
            f"{path} has cells as far as column {column.decode()} and row {row}, past the limit of {MAX_CELLS:,} "
            "cells. Delete the stray cells, or copy the table to a new file."
        )


def _percent_styles(styles: bytes) -> set[bytes]:
    """Return the numbers of an xlsx file's cell styles that show a value as a percentage."""
    # The id and the code of each <numFmt numFmtId="164" formatCode="0.0%"/>. The look-ahead allows either order.
    own_formats = re.findall(rb'<numFmt (?=[^<>]*\bnumFmtId="(\d+)")[^<>]*\bformatCode="([^"]*)"', styles)
    # Formats 9 and 10 are Excel's own 0% and 0.00%.
    formats = {b"9", b"10", *(number for number, code in own_formats if _shows_percent(code.decode()))}
    cell_styles = styles.partition(b"<cellXfs")[2].partition(b"</cellXfs")[0]
    style_formats = re.findall(rb'<xf\b(?:[^<>]*?\bnumFmtId="(\d+)")?', cell_styles)
    return {b"%d" % place for place, number in enumerate(style_formats) if number in formats}


def _shows_percent(code: str) -> bool:
    """Return whether a number format multiplies by 100. A sign in quotes or after a backslash is only text."""
    return "%" in re.sub(r'&quot;.*?&quot;|".*?"|\\.', "", code)


def _percent(value: float) -> str:
    """Return a number as a percentage, to all the digits that a spreadsheet keeps."""
    return f"{100 * value:.15g}%"


def _ods_percent(cell: re.Match[bytes]) -> bytes:
    return b'office:value-type="string" office:string-value="%b"' % _percent(float(cell["value"])).encode()


def _with_percents_shown(sheet: bytes, styles: set[bytes]) -> bytes:
    """Return an xlsx sheet in which the numbers that have these styles are text, such as "90%"."""

    def as_text(cell: re.Match[bytes]) -> bytes:
        if cell["style"] not in styles:
            return cell[0]
        return b'<c %b t="str"><v>%b</v></c>' % (cell["address"], _percent(float(cell["value"])).encode())

    return _STYLED_NUMBER.sub(as_text, sheet) if styles else sheet


def _with_errors_shown(path: Path, data: bytes) -> BytesIO:
    """Return a copy of the workbook in which errors, uncalculated formulas and percentages are text.

    The library reads the first two as empty cells, which would pass for blank answers. It reads 90% as 0.9, which would
    pass for marks.
    """
    shown = BytesIO()
    with ZipFile(BytesIO(data)) as source, ZipFile(shown, "w") as target:
        if sum(entry.file_size for entry in source.infolist()) > MAX_UNPACKED:
            raise InputError(f"{path} unpacks to more than {MAX_UNPACKED >> 20} MB, which is the limit for a table.")
        files = {name: source.read(name) for name in source.namelist()}
        # Programs that cannot calculate save 0 for each formula, and ask Excel to work them all out.
        no_value = b"0?" if b'fullCalcOnLoad="1"' in files.get("xl/workbook.xml", b"") else b""
        percent_styles = _percent_styles(files.get("xl/styles.xml", b""))
        for name, content in files.items():
            if "worksheets/" in name:
                _check_extent(path, content)
                content = re.sub(_FORMULA % no_value, rb'<c \1 t="e"><v>%b</v></c>' % UNCALCULATED.encode(), content)
                content = _with_percents_shown(content.replace(b' t="e"', b' t="str"'), percent_styles)
            elif name == "content.xml":
                content = _ODS_ERROR.sub(b'office:value-type="string"', content)
                content = _ODS_PERCENT.sub(_ods_percent, content)
            target.writestr(name, content)
    shown.seek(0)
    return shown


def _cell(value: Any) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _xls_sheets(path: Path, data: bytes) -> list[list[list[str]]]:
    """Return the sheets of a workbook in Excel's old format.

    That format has a reader of its own, since the other one reads its errors as empty cells.
    """
    import xlrd

    def shown(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
        if cell.ctype == xlrd.XL_CELL_DATE:
            return str(xlrd.xldate_as_datetime(cell.value, book.datemode))
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            number_format = book.format_map.get(book.xf_list[cell.xf_index].format_key)
            if number_format and _shows_percent(number_format.format_str or ""):
                return _percent(cell.value)
        return _cell(bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value)

    try:
        book = xlrd.open_workbook(file_contents=data, logfile=StringIO(), formatting_info=True)
        if sum(sheet.nrows * sheet.ncols for sheet in book.sheets()) > MAX_CELLS:
            raise ValueError(f"it has more than {MAX_CELLS:,} cells")
        return [[list(map(shown, row)) for row in sheet.get_rows()] for sheet in book.sheets()]
    except Exception as error:  # a damaged file gives errors of any kind
        raise _unopened(path, error) from None


def _unopened(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} is not a spreadsheet that can be opened ({error}). Save it as CSV.")


def sheets_of(path: Path, data: bytes) -> list[list[list[str]]]:
    """Return each sheet of an xlsx, ods or xls file, as rows of cells. `path` is only for messages."""
    if not data.startswith(b"PK"):
        return _xls_sheets(path, data)
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(_with_errors_shown(path, data))
        worksheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in book.sheet_names)
        sheets = [worksheet.to_python(skip_empty_area=False) for worksheet in worksheets]
    except (CalamineError, BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise _unopened(path, error) from None
    return [[list(map(_cell, row)) for row in sheet] for sheet in sheets]

"""CSV as spreadsheets read it."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@")


def csv_chunks(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Iterator[bytes]:
    """CSV that is safe to open in a spreadsheet: no text in it is taken for a formula."""
    buffer = io.StringIO()
    # Without the byte-order mark, Excel reads UTF-8 as the local code page.
    buffer.write("\ufeff")
    writer = csv.writer(buffer)
    writer.writerow(map(_as_text, header))
    for row in rows:
        writer.writerow(map(_as_text, row))
        if buffer.tell() > 64 * 1024:
            yield buffer.getvalue().encode()
            buffer.seek(0)
            buffer.truncate()
    yield buffer.getvalue().encode()


def _as_text(value: object) -> object:
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value

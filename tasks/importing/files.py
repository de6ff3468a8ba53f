"""Folders and zips as flat maps of files, within limits."""

import functools
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from greenlands.world.findings import InvalidTask
from greenlands.world.taskfile import MAX_FILE_BYTES
from tasks.importing.items import Files

JSON_SUFFIXES = (".json", ".jsonc", ".json5")

# The whole IGLU dataset has about 15,000 files and 800 MB, none of it in `.json` files.
MAX_ZIP_ENTRIES = 100_000
MAX_UNZIPPED_BYTES = 2 * 1024**3
MAX_UNZIPPED_JSON_BYTES = 256 * 1024**2


def in_folder(folder: Path) -> Files:
    paths = {PurePosixPath(path.relative_to(folder)): path for path in sorted(folder.rglob("*"))}
    return {
        name: functools.partial(read_file, path)
        for name, path in paths.items()
        if not _is_hidden(name) and path.is_file()
    }


def in_zip(archive: zipfile.ZipFile) -> Files:
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    json_entries = [entry for entry in entries if entry.filename.lower().endswith(JSON_SUFFIXES)]
    if len(entries) > MAX_ZIP_ENTRIES:
        raise InvalidTask.because("", f"The zip has more than {MAX_ZIP_ENTRIES:,} files.")
    for some, limit in ((entries, MAX_UNZIPPED_BYTES), (json_entries, MAX_UNZIPPED_JSON_BYTES)):
        if sum(entry.file_size for entry in some) > limit:
            raise InvalidTask.because("", f"The zip unpacks to more than {limit >> 20:,} MiB.")
    # PowerShell 5 writes backslashes into zips.
    named = {PurePosixPath(entry.filename.replace("\\", "/")): entry for entry in entries}
    return {
        name: functools.partial(_read_entry, archive, named[name])
        for name in sorted(named)
        if not _is_hidden(name)
    }


def read_file(path: Path) -> bytes:
    try:
        _check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InvalidTask.because("", f"{error.strerror}.") from error


def _read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    _check_size(entry.file_size)
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods with no bound on memory.
        raise InvalidTask.because("", "Zip it with the usual method, Deflate.")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InvalidTask.because("", f"It cannot be unzipped: {error}.") from error


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InvalidTask.because("", f"The file is larger than {MAX_FILE_BYTES >> 20} MiB.")


def _is_hidden(name: PurePosixPath) -> bool:
    return any(part.startswith(".") or part == "__MACOSX" for part in name.parts)

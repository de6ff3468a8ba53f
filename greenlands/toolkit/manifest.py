"""A release's list of files and their checksums."""

import hashlib
from pathlib import Path

import msgspec

from greenlands.world.wire import Wire

FORMAT_VERSION = 1
MANIFEST = "manifest.json"


class FileEntry(Wire):
    bytes: int
    sha256: str

    @classmethod
    def of(cls, path: Path) -> "FileEntry":
        with path.open("rb") as file:
            return cls(path.stat().st_size, hashlib.file_digest(file, "sha256").hexdigest())


class Manifest(Wire):
    format_version: int
    scorer_version: int
    name: str
    tournament_id: str
    challenge_id: str
    created: str
    # The scores whose mean is `overall`.
    switched_on: list[str]
    counts: dict[str, int]
    files: dict[str, FileEntry]
    # Of the manifest itself, with this field empty.
    sha256: str = ""

    def sealed(self) -> bytes:
        """The manifest as it is written, which vouches for itself too."""
        bare = msgspec.json.encode(msgspec.structs.replace(self, sha256=""))
        whole = msgspec.structs.replace(self, sha256=hashlib.sha256(bare).hexdigest())
        return msgspec.json.format(msgspec.json.encode(whole)) + b"\n"


def damage(folder: Path, manifest: Manifest) -> list[str]:
    """Every file that is missing, altered or not listed."""
    found = []
    if (folder / MANIFEST).read_bytes() != manifest.sealed():
        found.append(f"{MANIFEST} was altered.")
    # File managers leave hidden files behind, which harm nothing.
    present = {path.name for path in folder.iterdir() if not path.name.startswith(".")}
    for name, entry in manifest.files.items():
        if name not in present or not (folder / name).is_file():
            found.append(f"{name} is missing.")
        elif FileEntry.of(folder / name) != entry:
            found.append(f"{name} was altered.")
    unlisted = present - manifest.files.keys() - {MANIFEST}
    return found + [f"{name} is not part of the release." for name in sorted(unlisted)]

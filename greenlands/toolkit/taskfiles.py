"""Read tasks and roles from files, for offline play."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path

import msgspec

from greenlands.world.engines import ENGINES
from greenlands.world.findings import InvalidTask
from greenlands.world.roles import Role
from greenlands.world.spelling import folded
from greenlands.world.task import TaskDefinition
from greenlands.world.taskfile import MAX_FILE_BYTES, parse_task, read_json

_SUFFIXES = (".json", ".jsonc", ".json5")


class UnreadableFile(ValueError):
    """The message names the file and what is wrong with it."""


def usual_roles(engine: str = "blocks") -> list[Role]:
    """The roles that a new tournament of an engine has. Their ids are their names in lower case."""
    roles = ENGINES[engine].usual_roles("", "")
    return [msgspec.structs.replace(role, id=role.name.lower()) for role in roles]


def read_tasks(
    *paths: str | PathLike[str],
    roles: Sequence[Role] | None = None,
    role_map: Mapping[str, str] | None = None,
) -> list[TaskDefinition]:
    """The tasks in JSON files, each of one task or a list, and in folders of such files."""
    tasks = []
    for file in _files(map(Path, paths)):
        parsed = _read(file)
        documents = parsed if isinstance(parsed, list) else [parsed]
        for index, document in enumerate(documents):
            try:
                known = roles or usual_roles(_engine_named_in(document))
                tasks.append(parse_task(document, known, role_map).definition)
            except InvalidTask as error:
                source = f"{file}[{index}]" if isinstance(parsed, list) else file
                raise UnreadableFile(f"{source}: {error}") from error
    if not tasks:
        raise UnreadableFile(f"There are no tasks in {', '.join(map(str, paths))}.")
    return tasks


def read_roles(path: str | PathLike[str]) -> list[Role]:
    """From a tournament as the API gives it, or a list of its roles."""
    parsed = _read(Path(path))
    listed = parsed.get("roles") if isinstance(parsed, dict) else parsed
    if not isinstance(listed, list) or not listed or not all(isinstance(r, dict) for r in listed):
        raise UnreadableFile(f"{path}: Expected a tournament, or a list of its roles.")
    given = [{key: value for key, value in role.items() if value is not None} for role in listed]
    try:
        return msgspec.convert([{"id": role.get("name")} | role for role in given], list[Role])
    except msgspec.ValidationError as error:
        raise UnreadableFile(f"{path}: {error}.") from error


def _engine_named_in(document: object) -> str:
    """The default for a document that names none, or that the parser is going to refuse."""
    fields = document.items() if isinstance(document, dict) else ()
    named = [folded(str(value)) for key, value in fields if folded(key) == "engine"]
    return next((name for name in named if name in ENGINES), "blocks")


def _files(paths: Iterable[Path]) -> Iterable[Path]:
    for path in paths:
        if not path.is_dir():
            yield path
            continue
        for file in sorted(path.rglob("*")):
            is_hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
            if file.suffix.lower() in _SUFFIXES and file.is_file() and not is_hidden:
                yield file


def _read(file: Path) -> object:
    try:
        with file.open("rb") as opened:
            return read_json(opened.read(MAX_FILE_BYTES + 1))
    except OSError as error:
        raise UnreadableFile(f"{file}: {error.strerror}.") from error
    except InvalidTask as error:
        raise UnreadableFile(f"{file}: {error}") from error

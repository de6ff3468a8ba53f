"""Blobs in a private Azure container, which behaves as the folder does."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from azure.core import MatchConditions
from azure.core.exceptions import (
    AzureError,
    ResourceExistsError,
    ResourceModifiedError,
    ResourceNotFoundError,
)
from azure.storage.blob import BlobServiceClient, ContentSettings, LinearRetry
from django.core.exceptions import ImproperlyConfigured
from django.core.files import File
from storages.backends.azure_storage import AzureStorage

from greenlands.redaction import describe

# Larger blobs travel in pieces, so that memory does not grow with them.
_PIECE_BYTES = 4 * 1024 * 1024
# Azure's limit for one request.
_WHOLE_BYTES = 5000 * 1024 * 1024

_MALFORMED = "AZURE_STORAGE_CONNECTION_STRING is not a storage account's connection string."


class ContainerStorage(AzureStorage):
    def __init__(self, **options: Any) -> None:
        try:
            super().__init__(
                overwrite_files=True,
                # Otherwise a name ending in .gz is unpacked on its way back, if at all.
                object_parameters={"content_encoding": None},
                **options,
            )
            # Two runs' pieces could mix, so a contested blob is written in one request.
            whole = self._connect(max_single_put_size=_WHOLE_BYTES)
        except ValueError:
            raise ImproperlyConfigured(_MALFORMED) from None
        self._whole_client = whole.get_container_client(self.azure_container)

    def version(self, name: str) -> str | None:
        blob = self.client.get_blob_client(self._get_valid_path(name))
        with suppress(FileNotFoundError), _as_os_errors(name):
            return blob.get_blob_properties().etag
        return None

    def replace(self, name: str, content: bytes, expected: str | None) -> bool:
        blob = self._whole_client.get_blob_client(self._get_valid_path(name))
        options: dict[str, Any] = {
            "content_settings": ContentSettings(**self._get_content_settings_parameters(name)),
            "overwrite": expected is not None,
        }
        if expected is not None:
            options |= {"etag": expected, "match_condition": MatchConditions.IfNotModified}
        with _as_os_errors(name), suppress(ResourceExistsError, ResourceModifiedError):
            self._in_container(lambda: blob.upload_blob(content, **options))
            return True
        return False

    def probe(self) -> None:
        """Raises OSError if the account cannot be reached."""
        with _as_os_errors(self.azure_container):
            self._in_container(self.client.get_container_properties)

    def exists(self, name: str) -> bool:
        return self.version(name) is not None

    def delete(self, name: str) -> None:
        with _as_os_errors(name):
            super().delete(name)

    def size(self, name: str) -> int:
        with _as_os_errors(name):
            return super().size(name)

    def listdir(self, path: str = "") -> tuple[list[str], list[str]]:
        prefix = f"{self._get_valid_path(path)}/" if path else ""
        with _as_os_errors(path):
            names = [item.name.removeprefix(prefix) for item in self.client.walk_blobs(prefix)]
        folders = [name.removesuffix("/") for name in names if name.endswith("/")]
        return folders, [name for name in names if not name.endswith("/")]

    def _open(self, name: str, mode: str = "rb") -> File:
        with _as_os_errors(name):
            # Asking for `file` downloads it, to a temporary file if it is large.
            return File(super()._open(name, mode).file, name)

    def _save(self, name: str, content: File) -> str:
        save = super()._save
        with _as_os_errors(name):
            return self._in_container(lambda: save(name, content))

    def _in_container(self, act: Callable[[], Any]) -> Any:
        try:
            return act()
        except ResourceNotFoundError:
            # With no access level given, a container is private.
            with suppress(ResourceExistsError):
                self.client.create_container()
            return act()

    def _get_service_client(self) -> BlobServiceClient:
        return self._connect(max_single_put_size=_PIECE_BYTES)

    def _connect(self, max_single_put_size: int) -> BlobServiceClient:
        return BlobServiceClient.from_connection_string(
            self.connection_string,
            # The SDK would wait a minute. Jobs back off by themselves, and free their worker.
            retry_policy=LinearRetry(backoff=0, random_jitter_range=0, retry_total=1),
            connection_timeout=5,
            read_timeout=30,
            max_single_put_size=max_single_put_size,
            max_single_get_size=_PIECE_BYTES,
        )


@contextmanager
def _as_os_errors(name: str) -> Iterator[None]:
    try:
        yield
    except ResourceNotFoundError:
        raise FileNotFoundError(f"Blob storage has no {name}.") from None
    except AzureError as error:
        raise OSError(f"Blob storage failed. {describe(error)}") from None

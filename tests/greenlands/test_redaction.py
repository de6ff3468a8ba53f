import logging
import sys

import pytest

from greenlands.redaction import RedactingFormatter, describe, redact


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("AccountName=a;AccountKey=c2Vj+/==;End=1", "AccountName=a;AccountKey=[hidden];End=1"),
        (
            "SharedAccessKeyName=a;SharedAccessKey=b=",
            "SharedAccessKeyName=a;SharedAccessKey=[hidden]",
        ),
        ("Signature sr=a&sig=b%3D&se=1", "Signature sr=a&sig=[hidden]&se=1"),
        ("postgres://me:p@ss@db:5432/x", "postgres://me:[hidden]@db:5432/x"),
        ("rediss://:pass@cache:6380/0", "rediss://:[hidden]@cache:6380/0"),
        ("Gone: /join/0123456789abcdef:x", "Gone: /join/[hidden]"),
        ("host=db password=pass user=me", "host=db password=[hidden] user=me"),
        ("http://127.0.0.1:8000/admin/ a@b", "http://127.0.0.1:8000/admin/ a@b"),
    ],
)
def test_secrets_are_known_by_their_shape(text, expected):
    assert redact(text) == expected


def test_an_error_that_quotes_odd_text_can_be_stored():
    assert describe(ValueError("a\x00b\ud83d")) == "ValueError: a\ufffdb?"


def test_a_configured_secret_is_hidden_wherever_it_stands_in_a_traceback(monkeypatch):
    key = "".join(["the-key-", "of-the-hub"])
    address = f"Endpoint=sb://lab.invalid/;SharedAccessKey={key}"
    monkeypatch.setenv("EVENTHUB_CONNECTION_STRING", address)
    try:
        raise ValueError(f"bad key {key}")
    except ValueError:
        record = logging.LogRecord("sdk", 40, "", 0, "using %s", (address,), sys.exc_info())

    lines = RedactingFormatter().format(record).splitlines()

    assert (lines[0], lines[-1]) == ("using [hidden]", "ValueError: bad key [hidden]")

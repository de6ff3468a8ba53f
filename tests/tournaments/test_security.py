import json
import os
import subprocess
import sys

import pytest
from django.contrib.auth import authenticate
from django.db import OperationalError, connection

from tests.support.building import PASSWORD
from tests.support.paths import ROOT
from tests.support.server import greenlands


def run(folder, command, **environment):
    environment = os.environ | {"GREENLANDS_DATA_DIR": str(folder), **environment}
    environment["DJANGO_SETTINGS_MODULE"] = "greenlands.settings"
    return subprocess.run(command, env=environment, capture_output=True, text=True, cwd=ROOT)


def test_sign_in_is_throttled_for_that_name_at_that_address(client, researcher):
    def sign_in(password, address="127.0.0.1"):
        form = {"username": researcher.username, "password": password}
        return client.post("/admin/login/", form, REMOTE_ADDR=address).status_code

    assert [sign_in("wrong") for _ in range(10)] == [200] * 9 + [429]
    assert sign_in(PASSWORD) == 429
    assert sign_in(PASSWORD, address="127.0.0.2") == 302
    assert authenticate(username=researcher.username, password=PASSWORD) == researcher


def test_pages_allow_only_their_own_scripts(client, db):
    policy = client.get("/admin/login/")["Content-Security-Policy"].split("; ")

    assert {"script-src 'self'", "default-src 'self'", "frame-ancestors 'none'"} <= set(policy)


HTTPS_PROBE = """
import json, django
django.setup()
from django.core.management import call_command
from django.test import Client
call_command("check", deploy=True, fail_level="WARNING", verbosity=0)
client = Client(HTTP_HOST="games.example.org")
paths = ["/admin/login/", "/api/v1/tournaments"]
print(json.dumps([client.get(path).status_code for path in paths]))
"""


def test_with_https_the_deploy_check_is_clean_and_the_api_is_never_redirected(tmp_path):
    command = [sys.executable, "-c", HTTPS_PROBE]

    result = run(tmp_path, command, GREENLANDS_PUBLIC_URL="https://games.example.org")

    assert result.returncode == 0, result.stderr
    assert json.loads(result.stdout.splitlines()[-1]) == [301, 401]
    secret = tmp_path / "secret-key"
    assert (len(secret.read_text()), secret.stat().st_mode & 0o777) == (67, 0o600)


@pytest.mark.parametrize(
    ("environment", "message"),
    [
        ({"GREENLANDS_PUBLIC_URL": "games.example.org"}, "is a scheme and a host"),
        ({"GREENLANDS_DATA_DIR": str(ROOT / "README.md" / "data")}, "cannot be written"),
    ],
)
def test_a_setting_that_cannot_work_is_named_without_a_traceback(tmp_path, environment, message):
    result = run(tmp_path, greenlands("create_api_key", "k", "--scope=staff"), **environment)

    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_the_command_explains_a_clash_with_openai_agents(tmp_path):
    metadata = tmp_path / "openai_agents-1.0.dist-info" / "METADATA"
    metadata.parent.mkdir()
    metadata.write_text("Name: openai-agents\nVersion: 1.0\n")

    result = run(tmp_path, greenlands("serve"), PYTHONPATH=str(tmp_path))

    assert result.returncode == 1
    assert "environment of its own" in result.stderr


def test_a_page_that_cannot_be_stored_says_so(client, researcher):
    def full_disk(execute, sql, *arguments):
        if sql.startswith("INSERT"):
            raise OperationalError("database or disk is full")
        return execute(sql, *arguments)

    with connection.execute_wrapper(full_disk):
        form = {"username": researcher.username, "password": PASSWORD}
        response = client.post("/admin/login/", form)

    assert response.status_code == 503
    assert "was not saved" in response.text

"""Walks the admin's own table of addresses, so that a page added later is covered too."""

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from games.studies.models import Study
from tests.support.console import Researcher, addresses, furnish
from tournaments.console.pages import url_of

MOST_QUERIES = 45
MARKUP = "<i>Zebra</i>"


@pytest.fixture
def furnished(researcher):
    return furnish(researcher, MARKUP)


def fetch(client, url):
    """The status, the text and the number of queries, downloads included."""
    with CaptureQueriesContext(connection) as queries:
        response = client.get(url)
        text = response.getvalue().decode(errors="replace")
    return response, text, len(queries)


def expected_statuses(name):
    """Some pages are only for rows that `furnish` does not make. A button wants a POST."""
    if name.endswith("_changelist") or "_change " in name:
        return {200}
    if any(word in name for word in ("_doom_", "prepared_download", "autocomplete")):
        return {200, 302, 403, 404, 405}
    return {200, 302, 405} | ({403} if "_add" in name or "_delete" in name else set())


def test_every_page_opens_and_its_queries_do_not_grow_with_the_rows(furnished, researcher):
    general, particular = addresses(furnished)
    pages = {name: url for name, url in (general | particular).items() if "auth_" not in name}
    client = Researcher(researcher)

    before = {}
    for name, url in pages.items():
        response, text, before[name] = fetch(client, url)
        assert response.status_code in expected_statuses(name), name
        if "html" in response["Content-Type"]:
            assert MARKUP not in text, name
        if name.endswith("_changelist"):
            assert response.context["cl"].result_count > 0, name
    assert {name: count for name, count in before.items() if count > MOST_QUERIES} == {}

    for word in ("Yak", "Wolf"):
        furnish(researcher, word)
        # The home page does ask once for each study that is recruiting now.
        Study.objects.filter(name__startswith=word).update(is_open=False)
    after = {name: fetch(client, url)[2] for name, url in pages.items()}
    assert {
        name: (before[name], count) for name, count in after.items() if count > before[name]
    } == {}


def test_accounts_are_for_superusers_and_a_new_one_can_sign_in(researcher):
    staff, root = Researcher(researcher), Researcher(User.objects.create_superuser("root"))
    password = "a long enough password"

    for url in (url_of(User, "changelist"), url_of(User, "add")):
        assert (staff.get(url).status_code, root.get(url).status_code) == (403, 200)
    for view in ("change", "history", "delete"):
        url = url_of(User, view, researcher.pk)
        assert (staff.get(url).status_code, root.get(url).status_code) == (403, 200)
    assert staff.get(f"/admin/auth/user/{researcher.pk}/password/").status_code == 403
    root.submit(url_of(User, "add"), username="new", password1=password, password2=password)

    newcomer = Client()
    assert newcomer.login(username="new", password=password)
    assert "You are in no team yet" in newcomer.get("/admin/").text

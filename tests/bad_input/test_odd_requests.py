"""What no browser of ours would send, to every page that a stranger can reach."""

from urllib.parse import quote

from django.test import Client

from games.studies.models import Study
from tests.support import studies
from tests.support.players import new_link

ODD = ["", "\x00", "\r\n", "-1", "\u00b2", "9" * 5_000, "\U0001f600" * 300, "%", "../.."]
ACTIONS = ["agree", "vote", "answer"]


def test_no_page_fails_on_odd_values(human_challenge):
    study = studies.study(human_challenge)
    visitor = studies.Visitor(study)
    join = new_link(human_challenge, single_use=False).get_absolute_url()
    client = Client(raise_request_exception=False)
    parameters = [
        Study._meta.get_field(f"{each}_parameter").default for each in ("id", "submission")
    ]
    failed = []

    for value in ODD:
        part = quote(value, safe="")
        form = dict.fromkeys(
            ["version", "round", "winner", "reason", "username", "password"], value
        )
        replies = [
            *(client.get(f"/{page}/{part}") for page in ("join", "play", "study", "participant")),
            client.get(f"/blobs/{part}/taskdata/{part}"),
            client.get(study.get_absolute_url(), dict.fromkeys(parameters, value)),
            client.get(study.get_absolute_url(), dict(zip(parameters, ["id", value], strict=True))),
            client.get(join, headers={"Cookie": f"visit={part}; sessionid=12345678{part}"}),
            client.get("/admin/", headers={"Cookie": f'sessionid="12345678\\000"; a={part}'}),
            client.get("/api/v1/teams", headers={"x-api-key": value.encode().decode("latin-1")}),
            Client(raise_request_exception=False).post(f"{join}?arrival={part}"),
            client.post(f"/admin/login/?next={part}", form),
            client.post("/admin/login/", form | {"password": "wrong"}),
            client.post("/admin/login/", {"username": "a", "password": "b", "other": value}),
            *(client.post(visitor.url, form | {"action": action}) for action in ACTIONS),
            *(
                client.generic("POST", url, "action=%ff", f"{kind}; charset={charset}")
                for url in (visitor.url, "/admin/login/")
                for kind in ("application/x-www-form-urlencoded", "multipart/form-data")
                for charset in ("latin-1", "utf-16")
                if not value
            ),
        ]
        failed += [
            (value[:9], reply.request["PATH_INFO"][:20], repr(reply.exc_info[1])[:150])
            for reply in replies
            if reply.status_code >= 500
        ]

    assert failed == [], "\n".join(map(str, failed))

import tomllib

from tests.support.paths import ROOT


def test_the_toolkits_wheel_has_the_servers_version_and_asks_for_no_more_than_it():
    server, toolkit = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, ROOT / "greenlands" / "toolkit")
    )

    def requirements(project):
        return set(project["dependencies"]).union(*project["optional-dependencies"].values())

    assert toolkit["version"] == server["version"]
    assert requirements(toolkit) - requirements(server) == set()

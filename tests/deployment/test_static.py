"""What can only be linted here, since it needs GitHub or a Docker engine to run."""

import json
import shutil
from ipaddress import ip_network

import pytest

from annae_server.settings import Settings
from tests.support.programs import ROOT, program, run
from tests.support.server import SECRET_KEY

pytestmark = pytest.mark.system


def test_the_workflows_pass_actionlint():
    workflows = list((ROOT / ".github/workflows").glob("*.yml"))
    assert workflows
    run("actionlint", "-shellcheck", program("shellcheck"), *workflows, cwd=ROOT)


def test_the_shell_scripts_pass_shellcheck():
    run(
        "shellcheck", "scripts/require", "scripts/install-system-tools", *ROOT.glob("k8s/base/*.sh"), cwd=ROOT
    )


def test_compose_gives_the_app_valid_settings_and_publishes_only_the_proxy(tmp_path, monkeypatch):
    shutil.copy(ROOT / "compose/compose.yaml", tmp_path)
    (tmp_path / ".env").write_text(
        f"ANNAE_HOST=annae.example.org\nANNAE_SECRET_KEYS={SECRET_KEY}\nPOSTGRES_PASSWORD=secret\n"
        "ANNAE_MAX_CHATS=7\n"
    )
    project = json.loads(run("docker-compose", "config", "--format=json", cwd=tmp_path))
    for name, value in project["services"]["app"]["environment"].items():
        monkeypatch.setenv(name, value)
    settings = Settings()
    assert (settings.origin, settings.max_chats) == ("https://annae.example.org", 7)
    assert settings.database_url.get_secret_value() == "postgresql://annae:secret@postgres/annae"
    assert settings.trusted_proxies == [
        ip_network(project["networks"]["front"]["ipam"]["config"][0]["subnet"])
    ]
    assert [name for name, service in project["services"].items() if "ports" in service] == ["proxy"]
    assert SECRET_KEY not in json.dumps(project["services"]["backup"])

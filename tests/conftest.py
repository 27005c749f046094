import json
import os
import subprocess

import pytest
from hypothesis import HealthCheck, settings
from made import COMMAND

from photoplay.connectors.out_folder import LEDGER
from photoplay.service.demo import stage_event
from photoplay.service.folders import Folders
from photoplay.service.models import ensure_models

pytest.register_assert_rewrite("counterparts", "cuts", "standins", "watched_library")
pytest_plugins = ["users"]
settings.register_profile("seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
settings.register_profile("fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=20_000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))


@pytest.fixture(scope="session")
def model_files():
    return ensure_models(Folders.from_environment().models)


@pytest.fixture(scope="session")
def staged(tmp_path_factory):
    """The demo's event. Tests must not change it."""
    folder = tmp_path_factory.mktemp("staged")
    stage_event(folder)
    (folder / LEDGER).unlink()
    return folder


@pytest.fixture(scope="session")
def run(model_files, tmp_path_factory):
    """Runs the installed command, by default with a feature cache that all tests share."""
    shared_home = tmp_path_factory.mktemp("home")

    def run(*arguments, home=shared_home, status=0, **environment):
        environment = os.environ | {"PHOTOPLAY_HOME": str(home)} | environment
        result = subprocess.run(
            [COMMAND, *map(str, arguments)], capture_output=True, text=True, env=environment
        )
        assert result.returncode == status, result.stderr
        assert "Traceback" not in result.stderr
        return json.loads(result.stdout) if "--json" in arguments and not status else result

    return run

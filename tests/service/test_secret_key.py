"""A lost or replaced secret.key is never replaced silently, and no displayed share link answers 404."""

from contextlib import closing

import pytest
from folders import unpacked
from installation import Installation
from made import photo

from photoplay.service.errors import Problem


@pytest.fixture
def installation(tmp_path, model_files):
    with closing(Installation(tmp_path / "home", model_files)) as installation:
        installation.start()
        installation.create_user("ada")
        yield installation


@pytest.fixture
def link(installation):
    ada = installation.sign_in(1)
    ada.edit(ada.draft([photo(n) for n in range(3)])[0], "POST /approve")
    return ada("POST /stories/1/link")["link"]


def replace_key(installation, content):
    (file := installation.home / "secret.key").unlink()
    if content is not None:
        file.write_bytes(content)
    return file


@pytest.mark.parametrize("content", [None, b"", b"0" * 64])
def test_the_service_starts_only_once_the_key_is_back(installation, link, content):
    key = (installation.home / "secret.key").read_bytes()
    file = replace_key(installation, content)
    assert installation.sign_in(1)("GET /stories/1")["link"] is None  # while it is still running
    with pytest.raises(Problem, match="photoplay reset-key"):
        installation.start()
    assert "secret.key" in installation.run_command("check-links", exit_code=1)
    assert installation.list_file_findings("failed")[0].startswith("secret.key is")
    assert (file.read_bytes() if file.exists() else None) == content
    file.write_bytes(key)
    installation.start()
    assert installation.sign_in(1)("GET /stories/1")["link"] == link


@pytest.mark.parametrize("content", [None, b"0" * 64])
def test_after_a_reset_the_old_link_works_until_it_is_replaced(installation, link, content):
    assert "nothing was changed" in installation.run_command("reset-key", "--yes", exit_code=1)
    replace_key(installation, content)
    installation.run_command("reset-key", input="n\n", exit_code=1)
    installation.run_command("reset-key", "--yes")
    installation.start()
    ada = installation.sign_in(1)
    story = ada("GET /stories/1")
    assert (story["link"], story["link_problem"]) == (None, "key_changed")
    assert ada.client.get(link).status_code == 200
    new_link = ada("POST /stories/1/link")["link"]
    assert [ada.client.get(path).status_code for path in (link, new_link)] == [404, 200]


def test_a_key_that_only_sessions_need_is_replaced_with_a_warning(installation, caplog):
    file = replace_key(installation, None)
    installation.start()
    assert "secret.key is missing" in caplog.text
    assert len(file.read_bytes()) == 64


@pytest.mark.parametrize("content", [None, b"0" * 64])
def test_a_released_library_without_its_key_is_refused(tmp_path, model_files, content):
    installation = Installation(unpacked("home-3.tar.xz", tmp_path / "released"), model_files)
    file = replace_key(installation, content)
    with pytest.raises(Problem, match="photoplay reset-key"):
        installation.start()
    assert (file.read_bytes() if file.exists() else None) == content

"""A data directory whose service can be stopped and started in this process."""

from click.testing import CliRunner
from users import User

from photoplay.service import accounts
from photoplay.service.care.doctor import examine
from photoplay.service.cli import main
from photoplay.service.folders import Folders
from photoplay.service.web import create_app
from photoplay.storage.database import LIBRARY
from photoplay.storage.library import Site


class ExistingUser(User):
    def __init__(self, installation, user_id):
        self.library, self.models = installation.site.library(user_id), installation.models
        self.client = installation.app.test_client()
        token = accounts.issue(self.library.tokens, "api", "test")["secret"]
        self.client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"


class Installation:
    def __init__(self, home, models):
        self.home, self.models, self.site = home, models, None
        self.database_file = home / LIBRARY

    def start(self):
        self.close()
        self.app = create_app(Folders(self.home, self.models.folder))
        self.site = Site(self.home)
        self.site.sweep()

    def close(self):
        if self.site:
            self.site.close()
        self.site = None

    def create_user(self, name):
        """The first is the owner."""
        return User(self.app, self.site, self.models, None, name, is_owner=not self.site.users.all())

    def sign_in(self, user_id):
        return ExistingUser(self, user_id)

    def copy_database(self):
        self.site.erase_deleted()  # checkpoints the WAL
        return self.site._database.conn.serialize()

    def replace_database(self, content):
        """Stop the service. If `content` is None, the file is deleted."""
        self.close()
        for file in self.home.glob(f"{LIBRARY}*"):
            file.unlink()
        if content is not None:
            self.database_file.write_bytes(content)

    def list_file_findings(self, status):
        findings = examine(Folders(self.home, self.home / "no models"))
        return [f.message for f in findings if (f.check, f.status) == ("files", status)]

    def read_stored_contents(self, directory="."):
        return {file.read_bytes() for file in (self.home / directory).rglob("*") if is_stored_file(file)}

    def run_command(self, *arguments, exit_code=0, input=None):
        runner = CliRunner(env={"PHOTOPLAY_HOME": str(self.home)}, catch_exceptions=False)
        result = runner.invoke(main, list(map(str, arguments)), input=input)
        assert result.exit_code == exit_code, result.output
        return result.output


def is_stored_file(file):
    """Closing a handle on the database would drop this process's locks on it."""
    return file.is_file() and not file.name.startswith(LIBRARY) and file.suffix != ".json"

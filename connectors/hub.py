"""Model files from huggingface.co."""

from dataclasses import dataclass
from pathlib import Path

DEADLINE = 1800  # seconds, in which 50 kB a second bring the largest


class Unavailable(Exception):
    """The hub did not give the file."""


@dataclass(frozen=True)
class HubFile:
    repository: str
    name: str
    revision: str  # a commit hash
    sha256: str

    @property
    def address(self) -> str:
        return f"https://huggingface.co/{self.repository}/resolve/{self.revision}/{self.name}"

    def download(self, afresh: bool = False) -> Path:
        """Into the hub client's own cache, with its progress bar on standard error."""
        from huggingface_hub import hf_hub_download

        from photoplay.connectors.net.deadline import in_time

        try:
            with in_time(DEADLINE, "huggingface.co"):
                file = hf_hub_download(
                    self.repository, self.name, revision=self.revision, token=False, force_download=afresh
                )
        except Exception as error:  # the client raises its own errors, its HTTP library's, and OSError
            raise Unavailable(self.address) from error
        return Path(file)

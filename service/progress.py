"""How a workflow tells its caller how far it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # what is being done, how many are done, and of how many


def silent(_task: str, _done: int, _total: int) -> None:
    pass

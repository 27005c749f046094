"""How a call to an outside service fails, named for what the caller does next. Messages hold no secret."""

from collections.abc import Iterator
from contextlib import contextmanager


class ServiceError(Exception):
    """The message is one line for the user."""

    def __init__(self, message: str, status: int | None = None, after: float = 0) -> None:
        super().__init__(message)
        self.status = status  # if the server answered
        self.after = after  # seconds to wait, where the service names them
        self.had_no_effect = status == 429  # for certain


class SignInAgain(ServiceError):
    def __init__(self, message: str, status: int | None = None, after: float = 0) -> None:
        super().__init__(message, status, after)
        self.had_no_effect = True


class RetryLater(ServiceError):
    """The request may or may not have taken effect."""


class GiveUp(ServiceError):
    pass


class CannotTell(GiveUp):
    """Whether a post has arrived, at a service that cannot be asked."""


@contextmanager
def reading_replies() -> Iterator[None]:
    """A reply of the wrong shape is mostly a proxy's or a maintenance page, and passes."""
    try:
        yield
    except (AttributeError, LookupError, SyntaxError, TypeError, ValueError) as error:
        raise RetryLater(
            "The server's answer was not what this service sends. Is the address right?"
        ) from error

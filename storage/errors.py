class Refused(Exception):
    """A data folder or a backup cannot be used, and nothing was changed. The message is one line."""


class TooNew(Refused):
    pass

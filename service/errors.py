class Problem(Exception):
    """Something that the user can understand and mend. The message is one line."""


class Conflict(Problem):
    """The request was right for an earlier state of things."""


class Forbidden(Problem):
    """This user may not."""


class DiskFull(Problem):
    pass

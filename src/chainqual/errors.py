"""The errors that a user can cause. Each message names the place, the cause and the remedy."""


class ChainqualError(Exception):
    """Something the user can put right. The command line prints it and exits with status 2."""


class DrawsError(ChainqualError, ValueError):
    """The draws cannot be read or diagnosed. The message never quotes a draw: it may be blinded."""


class PlanError(ChainqualError, ValueError):
    """The plan or the run record is invalid, or does not fit the draws."""


class OutputError(ChainqualError):
    """A document cannot be made, written or read back."""


class SeveralFitsError(DrawsError):
    """An R file holds several fits. How to choose one depends on who asked for it."""

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(f"{cause} {remedy}".rstrip())
        self.cause = cause

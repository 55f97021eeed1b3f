"""Why a model did not serve. The packet gives the message as its reason, and comes all the same."""


class BrainError(Exception):
    pass


class UnavailableError(BrainError):
    """The server is down, busy or too slow, and will be left alone for a while."""


class AbsentError(UnavailableError):
    """Nothing listens there."""


class TimedOutError(UnavailableError):
    pass


class CutOffError(BrainError):
    def __init__(self) -> None:
        super().__init__("the model's reply was cut off")


class TooLongError(BrainError):
    """The prompt does not fit the model's context."""

"""The errors of a model that could not serve. The packet is still returned, with the message as its fallback reason."""


class BrainError(Exception):
    pass


class UnavailableError(BrainError):
    """The server is down, busy or too slow, so later calls back off for a while."""


class ServerAbsentError(UnavailableError):
    """Nothing listens at the server's address."""


class TimedOutError(UnavailableError):
    pass


class TruncatedReplyError(BrainError):
    def __init__(self) -> None:
        super().__init__("the model's reply was cut off")


class PromptTooLongError(BrainError):
    """The prompt does not fit the model's context."""

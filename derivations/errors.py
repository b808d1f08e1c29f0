"""The one error that users see."""


class InputError(ValueError):
    """The input cannot be used. The message names the cause and the place."""

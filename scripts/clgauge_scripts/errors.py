"""The one error that a user is shown."""


class InputError(Exception):
    """A file or an option is at fault. The message names it."""

"""The error that users can mend themselves."""


class InputError(Exception):
    """A file, option or setting cannot be used. The message names the cause, and the command exits with 2."""

"""The one exception that users are expected to meet."""


class RlcError(Exception):
    """Bad input, settings or files. The message is one line that names the cause and, where known, the fix."""

"""The error that users can mend themselves."""


class BridgeError(Exception):
    """A port, capture or scenario cannot be used. The message names the cause."""


class PortError(BridgeError):
    """A serial port cannot be opened, has gone, or is not being read."""

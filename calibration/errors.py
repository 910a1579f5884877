"""The error that users can mend themselves."""


class CalibrationError(Exception):
    """A calibration file or a set of measurements cannot be used. The message names the cause."""

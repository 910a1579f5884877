"""Reading a text file that a person saved."""

from pathlib import Path

from robot_vision.errors import InputError


def read_text(path: Path, max_bytes: int) -> str:
    """UTF-8 text. A byte that is not becomes U+FFFD, which does no harm in a comment or a title."""
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    if len(data) > max_bytes:
        raise InputError(f"{path} is larger than the limit of {max_bytes >> 10:,} KiB")
    if b"\0" in data:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8 (in a spreadsheet, 'CSV UTF-8')")
    return data.decode("utf-8-sig", errors="replace")

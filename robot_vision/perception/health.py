"""Whether a picture can be trusted."""

from typing import Literal

Health = Literal[
    "ok", "dark", "glare", "blurred", "fogged", "covered", "frozen", "mount_moved", "no_wire", "no_picture"
]

"""Class names as people type them."""

import re
import unicodedata


def label_key(label: str) -> str:
    """The same for `Tension Clamp` and `tension_clamp`."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFC", label).strip().casefold())

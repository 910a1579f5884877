"""Values as a person reads them."""


def spoken(name: str) -> str:
    return name.replace("_", " ")


def metres(length_mm: float) -> str:
    return f"{length_mm / 1000:.2f} m"

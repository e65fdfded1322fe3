"""The values that the dims of a fault can have."""


def sizes(*flags: str, **dims: int | range) -> dict[str, range]:
    """A number stands for 1 up to it, and a flag is 0 or 1."""
    ranges = {name: range(1, v + 1) if isinstance(v, int) else v for name, v in dims.items()}
    return ranges | dict.fromkeys(flags, range(2))

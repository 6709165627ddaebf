"""What the benchmarks' tables share."""


def ratio(value: float, target: float) -> str:
    """A table's cell for how many times faster libppr is."""
    return f"{value:.{2 if value < 3 else 1}f} ×" + (" (missed)" if value < target else "")

"""How a measured score stands to a published one."""

VERDICTS = ("reproduced", "within noise", "higher", "lower")
MEANING = (
    "reproduced (within 2 points), within noise (further, but within twice the larger deviation),"
    " higher or lower"
)


def verdict(mean: float, std: float, published: float, published_std: float) -> str:
    """All as fractions."""
    distance = round(abs(mean - published), 10)
    if distance <= 0.02:
        return "reproduced"
    if distance <= round(2 * max(std, published_std), 10):
        return "within noise"
    return "higher" if mean > published else "lower"

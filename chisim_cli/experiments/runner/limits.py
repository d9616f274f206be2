"""Jobs that cannot work are refused before any of them starts."""

from chisim_cli.base.errors import ChisimError
from chisim_cli.experiments.registry import MethodSpec, method_of

_SETTINGS = {
    "words": "preprocessing.select.top",
    "documents": "the number of documents (dataset.per_class or dataset.fraction)",
}


def require_feasible(
    id: str, spec: MethodSpec, shape: tuple[int, int], memory_limit: float
) -> None:
    """Raise ChisimError if a method asks for too many clusters or too much memory.

    `shape` is documents × words. `memory_limit` is in GiB, and applies to each dense square matrix.
    """
    n_documents, n_words = shape
    n_clusters = spec.get("n_clusters")
    if isinstance(n_clusters, int) and n_clusters > n_documents:
        raise ChisimError(f"{id}: more clusters ({n_clusters:,}) than documents ({n_documents:,})")
    for side in method_of(spec).dense_sides(spec):
        require_memory(id, side, n_words if side == "words" else n_documents, memory_limit)


def require_memory(id: str, side: str, size: int, memory_limit: float, setting: str = "") -> None:
    """Raise ChisimError if a dense matrix of `size` × `size` floats is over the limit.

    `side` is "words" or "documents". The message advises lowering `setting`, if that is given.
    """
    needed = 8 * size**2 / 2**30
    if needed > memory_limit:
        raise ChisimError(
            f"{id}: a dense matrix of {size:,} × {size:,} {side} takes {needed:.3g} GiB, over the"
            f" memory limit of {memory_limit:g} GiB. Lower {setting or _SETTINGS[side]},"
            " or raise --memory-limit."
        )

"""χ-Sim and overlapping kernel k-means, as scikit-learn estimators."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from chisim_cli.methods.chisim import ChiSim as ChiSim
    from chisim_cli.methods.chisim_classifier import ChiSimClassifier as ChiSimClassifier
    from chisim_cli.methods.chisim_svm import ChiSimSVM as ChiSimSVM
    from chisim_cli.methods.cosine_knn import CosineKNN as CosineKNN
    from chisim_cli.methods.hocrn import HOCRN as HOCRN
    from chisim_cli.methods.kokm import KernelOverlappingKMeans as KernelOverlappingKMeans
    from chisim_cli.methods.linear_svm import LinearSVM as LinearSVM
    from chisim_cli.methods.naive_bayes import NaiveBayes as NaiveBayes
    from chisim_cli.methods.nmf import ThresholdedNMF as ThresholdedNMF
    from chisim_cli.methods.okm import OverlappingKMeans as OverlappingKMeans
    from chisim_cli.methods.spectral import SpectralKMeans as SpectralKMeans
    from chisim_cli.methods.spectral import SpectralOKM as SpectralOKM
    from chisim_cli.methods.sprinkled_lsi import AdaptiveSprinkledLSI as AdaptiveSprinkledLSI
    from chisim_cli.methods.sprinkled_lsi import SprinkledLSI as SprinkledLSI
    from chisim_cli.methods.ward import WardClustering as WardClustering
    from chisim_cli.methods.word_sequence_kernel import WordSequenceKernel as WordSequenceKernel

# Imported on first use, so that `chisim --help` loads no numerical library.
_MODULES = {
    "AdaptiveSprinkledLSI": "sprinkled_lsi",
    "ChiSim": "chisim",
    "ChiSimClassifier": "chisim_classifier",
    "ChiSimSVM": "chisim_svm",
    "CosineKNN": "cosine_knn",
    "HOCRN": "hocrn",
    "KernelOverlappingKMeans": "kokm",
    "LinearSVM": "linear_svm",
    "NaiveBayes": "naive_bayes",
    "OverlappingKMeans": "okm",
    "SpectralKMeans": "spectral",
    "SpectralOKM": "spectral",
    "SprinkledLSI": "sprinkled_lsi",
    "ThresholdedNMF": "nmf",
    "WardClustering": "ward",
    "WordSequenceKernel": "word_sequence_kernel",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.methods.{_MODULES[name]}"), name)

"""From classified posts to support among posters, a forecast of the vote, and the errors of both.

The statistics are plain functions of arrays, which need no file and no election:

>>> from elecbert.estimation import estimate_shares
>>> estimate_shares(candidate=[0, 0, 1, 1], p_against=[0, 0, 1, 0], p_for=[1, 1, 0, 1]).values
array([0.75, 0.25])
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from elecbert.estimation.estimators import register_estimator as register_estimator
    from elecbert.estimation.estimators.base import ShareEstimator as ShareEstimator
    from elecbert.estimation.options import ShareOptions as ShareOptions
    from elecbert.estimation.results.share import VoteShare as VoteShare
    from elecbert.estimation.stats.agreement import krippendorff_alpha as krippendorff_alpha
    from elecbert.estimation.stats.intervals import Shares as Shares
    from elecbert.estimation.stats.intervals import wilson_interval as wilson_interval
    from elecbert.estimation.stats.ppi import ppi_shares as ppi_shares
    from elecbert.estimation.stats.shares import author_weights as author_weights
    from elecbert.estimation.stats.shares import estimate_shares as estimate_shares
    from elecbert.estimation.stats.transfer import Transfer as Transfer

# Imported on first use, so that the command line starts without numpy.
_MODULES = {
    "ShareEstimator": "estimators.base",
    "ShareOptions": "options",
    "Shares": "stats.intervals",
    "Transfer": "stats.transfer",
    "VoteShare": "results.share",
    "author_weights": "stats.shares",
    "estimate_shares": "stats.shares",
    "krippendorff_alpha": "stats.agreement",
    "ppi_shares": "stats.ppi",
    "register_estimator": "estimators",
    "wilson_interval": "stats.intervals",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

"""The ways to count posts as votes, which `method` chooses among. A new one is a file here and a line below.

The command line reads this registry to build its help, so these modules import numpy only inside methods.
"""

from elecbert.common.errors import ElecbertError, listing
from elecbert.estimation.estimators.authors import OneAuthorOneVote
from elecbert.estimation.estimators.base import ShareEstimator
from elecbert.estimation.estimators.paper import PaperRule
from elecbert.estimation.estimators.volume import MentionVolume

DEFAULT_METHOD = OneAuthorOneVote.name
ESTIMATORS: dict[str, ShareEstimator] = {}


def register_estimator(estimator: type[ShareEstimator]) -> type[ShareEstimator]:
    """A class decorator. Its `name` becomes a `method`, and a row wherever the ways of counting are compared."""
    new = estimator()
    for old in ESTIMATORS.values():
        # A notebook that defines a class again replaces it.
        is_redefined = (old.name, repr(type(old))) == (new.name, repr(estimator))
        if (old.name == new.name or old.title == new.title) and not is_redefined:
            raise ElecbertError(
                f"There is already an estimator {old.name!r}, “{old.title}”.", "Choose another name and title."
            )
    ESTIMATORS[new.name] = new
    return estimator


def get_estimator(method: str) -> ShareEstimator:
    if method not in ESTIMATORS:
        raise ElecbertError(f"Unknown method {method!r}: the methods are {listing(ESTIMATORS)}.")
    return ESTIMATORS[method]


register_estimator(OneAuthorOneVote)
register_estimator(PaperRule)
register_estimator(MentionVolume)

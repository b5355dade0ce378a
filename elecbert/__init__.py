"""From raw election posts to a fine-tuned BERT and a vote share. Each command is a function here."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from elecbert.common.errors import ElecbertError

if TYPE_CHECKING:
    from elecbert.analysis.accounts.audit import audit
    from elecbert.analysis.inspection import inspect
    from elecbert.collecting.collection import collect
    from elecbert.estimation.backtesting import backtest
    from elecbert.estimation.gold.sampling import sample
    from elecbert.estimation.vote_share import voteshare
    from elecbert.evaluation.evaluate import evaluate
    from elecbert.inference.labeling.label import label
    from elecbert.inference.prediction import predict
    from elecbert.models.loading import load_model
    from elecbert.monitoring.watching import watch
    from elecbert.pipeline.run import demo, run
    from elecbert.reporting.replication.exporting import export
    from elecbert.reporting.report import report
    from elecbert.study.reading import read_posts
    from elecbert.training.estimator import PostClassifier
    from elecbert.training.publishing.hub import publish
    from elecbert.training.train import train
    from elecbert.web.server import serve

__version__ = "0.4.0"

__all__ = [
    "ElecbertError",
    "PostClassifier",
    "audit",
    "backtest",
    "collect",
    "demo",
    "evaluate",
    "export",
    "inspect",
    "label",
    "load_model",
    "predict",
    "publish",
    "read_posts",
    "report",
    "run",
    "sample",
    "serve",
    "train",
    "voteshare",
    "watch",
]

# Imported on first use, so that labelling never pays for torch.
_MODULES = {
    "PostClassifier": "training.estimator",
    "audit": "analysis.accounts.audit",
    "backtest": "estimation.backtesting",
    "collect": "collecting.collection",
    "demo": "pipeline.run",
    "evaluate": "evaluation.evaluate",
    "export": "reporting.replication.exporting",
    "inspect": "analysis.inspection",
    "label": "inference.labeling.label",
    "load_model": "models.loading",
    "predict": "inference.prediction",
    "publish": "training.publishing.hub",
    "read_posts": "study.reading",
    "report": "reporting.report",
    "run": "pipeline.run",
    "sample": "estimation.gold.sampling",
    "serve": "web.server",
    "train": "training.train",
    "voteshare": "estimation.vote_share",
    "watch": "monitoring.watching",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'elecbert' has no attribute {name!r}")
    return getattr(import_module(f"elecbert.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

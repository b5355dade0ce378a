"""The entailment model that answers each task when none is named."""

_BASE, _LARGE = (f"MoritzLaurer/deberta-v3-{size}-zeroshot-v2.0" for size in ("base", "large"))
DEFAULT_MODELS = {"stance": _LARGE, "sentiment": _BASE, "emotions": _BASE}

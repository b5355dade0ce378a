"""Reading predictions, labels or counts into arrays."""

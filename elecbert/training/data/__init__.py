"""From posts to the examples that a model learns from: labels, the split, rebalancing and augmentation."""

"""Split, rebalance, fine-tune, publish."""

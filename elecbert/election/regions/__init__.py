"""Which region a cell or a free-text location stands for."""

"""Tables of results, as their publishers write them."""

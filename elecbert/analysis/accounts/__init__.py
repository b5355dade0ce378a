"""The account audit: who posts the most, who posts together, and the share without them."""

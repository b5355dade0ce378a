"""Text preparation: the steps that a recipe lists, and that travel with its model."""

"""The small convolutional and recurrent networks."""

"""Training: from labelled photos to a model."""

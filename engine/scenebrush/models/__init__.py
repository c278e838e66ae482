"""A trained model: what it computes for a photo, and its file."""

"""The view of the photo and its labels."""

"""Judging a model against a dataset's masks."""

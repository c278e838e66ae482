"""Classifiers on texture-layout filters: boosted trees, and the linear vote that they refine."""

"""Textons: descriptors of local appearance, their dictionaries, and histograms over windows."""

"""Pretrained networks as further potentials. Importing any of this loads no torch."""

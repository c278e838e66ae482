"""Editing photos by what is in them. Names load on first use, so that a menu costs no kernels."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

"""Videos and folders of frames: reading them, and labels that follow the motion. Names load on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

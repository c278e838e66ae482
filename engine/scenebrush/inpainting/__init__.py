"""Erasing: a hole is filled with pieces of the rest of the photo, guided by the labels."""

from scenebrush.inpainting.plan import Plan, inpaint, plan_fill

__all__ = ["Plan", "inpaint", "plan_fill"]

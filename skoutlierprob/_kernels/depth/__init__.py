"""Halfspace depth in the plane, and the bagplot that rests on it."""

"""Slices where the model is weak."""

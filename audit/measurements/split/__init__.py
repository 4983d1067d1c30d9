"""The held-out rows against the training rows."""

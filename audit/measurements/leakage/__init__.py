"""Signs that an input is not known in time."""

"""Results by group."""

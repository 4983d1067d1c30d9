"""A first spec, drafted from a model and a table."""

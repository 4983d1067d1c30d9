"""Compiled walks over trees. They release the GIL and check no bounds."""

"""The spec: its keys (`model`), its YAML (`source`), and the two joined (`load`)."""

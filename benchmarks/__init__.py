"""Our methods against their peers: `python -m benchmarks`."""

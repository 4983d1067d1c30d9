"""Examples that need no network. Each writes a spec, tables and a model."""

DEMOS = ("flights", "flights-fixed", "workload", "trial")

"""Statistics on plain arrays and frames. Nothing here knows of models, specs or reports."""

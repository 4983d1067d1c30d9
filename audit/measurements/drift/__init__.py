"""How the current rows differ from the audited ones."""

"""Reading English questions and statements by fixed rules: offline, and the same on every run."""

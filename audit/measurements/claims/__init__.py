"""The evidence for and against a team's statements."""

"""Trials and observational studies."""

"""Runs the validation cases, checks the installation and reports the evidence."""

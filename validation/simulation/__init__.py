"""Runs with and without known faults, and the study of how often each is flagged."""

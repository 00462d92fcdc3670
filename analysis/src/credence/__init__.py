"""Runs Credence, and reads and plots its results."""

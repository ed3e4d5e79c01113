"""Scenario files and the bundled examples."""

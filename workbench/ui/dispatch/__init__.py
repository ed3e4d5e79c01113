"""The dispatch table: which service each organisational unit reaches."""

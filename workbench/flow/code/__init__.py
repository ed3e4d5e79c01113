"""Running users' Python: whether it may run, and the child process in which it does."""

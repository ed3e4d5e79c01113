"""The window. No panel holds a rule of its own: each shows the model and asks it."""

"""The list of what the route check finds."""

"""Runs MQSC against a workspace, and writes a workspace's queues as MQSC."""

"""The MQSC console, and the import and export of scripts."""

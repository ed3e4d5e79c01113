"""SWIFT: the MT messages of the FIN service, and ISO 20022, which SWIFT calls MX."""

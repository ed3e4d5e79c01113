"""The workspace file: tables, migrations and queries. Rows never leave this package."""

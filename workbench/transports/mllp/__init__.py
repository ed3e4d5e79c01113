"""HL7 over TCP."""

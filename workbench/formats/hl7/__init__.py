"""HL7 version 2, in its usual delimited form."""

"""Carries messages to and from folders, MLLP peers and AMQP brokers."""

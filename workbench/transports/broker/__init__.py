"""AMQP 1.0 brokers. Only `connection` and `messages` import Qpid Proton, which is optional."""

"""MQSC, the command language of IBM MQ: its syntax. `workbench.mqsc` gives it meaning."""

"""The request/reply tester. It shows runs that the exchange runner has played on the engine."""

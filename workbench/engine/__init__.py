"""The queue manager itself: queues, connections and units of work. Thread-safe."""

"""What devices do with messages, and the pump that moves messages between them."""

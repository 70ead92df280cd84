"""What the node and replay share around the model: messages, time, pictures for people, and compiling."""

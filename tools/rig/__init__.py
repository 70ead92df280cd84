"""What tests and benchmarks share: scenes with known answers, image messages, and a real node to talk to."""

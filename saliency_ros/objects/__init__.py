"""What is there: how far it extends, and whether it was seen before."""

"""What things look like: following a box from frame to frame, and finding an example."""

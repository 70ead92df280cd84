"""A simulated pan-tilt camera with ground truth: the demo's source, and the tests' rig."""

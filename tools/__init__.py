"""For development only: the test rig, training, experiments and benchmarks."""

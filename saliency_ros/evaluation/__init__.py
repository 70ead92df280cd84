"""Scoring against human gaze, masks and boxes. Needs the `evaluate` extra."""

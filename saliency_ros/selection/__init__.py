"""Courboulay and Perreira Da Silva's prey/predator system, and all that steers it."""

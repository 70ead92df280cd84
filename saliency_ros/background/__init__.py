"""The scene as it has been, and how the present frame differs from it."""

"""What users and past visits ask of attention, one term in each file."""

"""Simulated MPI runs with planted faults, and the truth about them. A seed decides everything."""

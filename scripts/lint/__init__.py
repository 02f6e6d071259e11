"""The checks behind `make lint`."""

"""Benchmarks. docs/development.md says how to run and add them."""

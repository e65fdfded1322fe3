"""Executors: each runs the plain data of one contract on torch."""

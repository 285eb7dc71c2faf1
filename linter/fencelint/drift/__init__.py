"""Comparing two states of a repository by what the agents can do in each."""

"""Workflows, scripts, containers and pods that start an agent."""

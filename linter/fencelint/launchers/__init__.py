"""The places that start an agent: workflows, scripts, containers and pods."""

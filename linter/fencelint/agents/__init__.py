"""Each agent's files, loaded as the agent loads them, into a `Policy`."""

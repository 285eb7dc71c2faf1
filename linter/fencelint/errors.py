class FencelintError(Exception):
    """fencelint cannot do the job. The message is written for the user; the exit code is 2."""

"""AI-DLC's four document sensors, which need none of a repository's code to run."""

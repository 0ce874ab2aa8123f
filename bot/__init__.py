"""Every effect, and the wiring: server, queue, GitHub, git, flows and the command line."""

"""The web app, its event log and the command line."""

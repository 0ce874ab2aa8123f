"""The judges behind the conflict check, with all that they download, build and store."""

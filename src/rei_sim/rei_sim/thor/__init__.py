"""The AI2-THOR back end. It has been run against the real client, but never against Unity."""

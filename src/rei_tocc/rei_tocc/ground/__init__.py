"""From a noun phrase to the thing that it means."""

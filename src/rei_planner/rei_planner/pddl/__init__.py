"""Classical planning: writing a PDDL problem and solving it with Fast Downward."""

"""Classical planning: writes a PDDL problem, and solves it with Fast Downward."""

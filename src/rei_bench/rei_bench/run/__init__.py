"""The parts of one evaluation run: its options, nodes, folder, manifest and progress."""

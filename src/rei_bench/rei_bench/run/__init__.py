"""One evaluation run: its options, nodes, folder, manifest and progress."""

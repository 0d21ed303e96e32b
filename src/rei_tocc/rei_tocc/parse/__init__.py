"""From the text of one turn to its frames. Nothing here sees the scene or another turn."""

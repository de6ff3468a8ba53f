"""What staff see in 3D: tasks, the editor, replays and running games."""

"""What the commands say on the terminal, with a module for each group of commands."""

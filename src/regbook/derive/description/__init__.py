"""What a reader needs beside a block: its conditions, variables and inherited definitions."""

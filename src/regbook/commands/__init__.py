"""What each `regbook` command does."""

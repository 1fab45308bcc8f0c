"""What a finished fit can say: about its clusters, and about new rows."""

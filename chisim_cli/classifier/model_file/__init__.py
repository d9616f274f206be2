"""What a classifier's file holds, and how older versions are brought up to date."""

"""A paper with no annotation: its links, what it says where each stands, and a status for each."""

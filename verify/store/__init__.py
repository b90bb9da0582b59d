"""What earlier runs found. Nothing here is trusted: the kernel replays a proof, and the evaluator judges a witness."""

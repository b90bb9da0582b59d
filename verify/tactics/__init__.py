"""The methods for rates."""

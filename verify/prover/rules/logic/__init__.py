"""Rules that turn on the shape of a goal or on which facts it needs, whatever it is about."""

"""The methods of proof, by theory. Each theory lists its rules in its `__init__.py`."""

"""Methods for integrals, series and suprema."""

"""Holds the modelling languages, the protocols that they implement, and the registry that lists them."""

"""The systems of Radford and Curran (2013) that train no classifier."""

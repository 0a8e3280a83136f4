"""A reader for each format of Bayesian network.

pyAgrum reads only BIF here. Its other readers drop nodes, cut names short or reverse a table's parents, and
all make room for a table as soon as it is declared, whatever its size.
"""

"""The dual problem of a two-class support vector machine."""
from . import sequential_minimal_optimisation as smo


def solve_duals(kernel, signs, costs, start):
    duals, offset = smo.solve_duals(kernel, signs, costs, start)
    return duals, offset, kernel @ duals + offset

"""An ordinary case, for holding drivers fixed."""

import numpy as np

from regcore.data.dataset import Kind
from regcore.design.design import Design


def typical_values(design: Design) -> dict[str, float]:
    """For each dial: the commonest category, the latest time, or the middle number."""
    typical = {}
    for each in design.spec.inputs:
        values = design.inputs[name := each.name]
        if design.columns[name].kind is Kind.DATE or not each.header:
            typical[name] = float(values.max()) + (design.spec.method.drifts and not each.header)
        elif design.is_listed(name):
            levels, counts = np.unique(values, return_counts=True)
            typical[name] = float(levels[counts.argmax()])
        else:
            typical[name] = float(np.quantile(values, 0.5, method="lower"))
    return typical

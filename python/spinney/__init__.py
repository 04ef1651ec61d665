"""Converts a model from scikit-learn, XGBoost or LightGBM for a microcontroller, and checks the result.

spinney.convert(estimator, rows, "model.json")
"""

from ._convert import convert
from ._trainer import ConversionError

__all__ = ["ConversionError", "convert"]

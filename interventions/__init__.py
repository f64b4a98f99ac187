"""Runs the model with a lens, to show what an axis does to its output."""

from icadb.interventions.ablation import ablate
from icadb.interventions.attribution import why
from icadb.interventions.hooks import editing
from icadb.interventions.steering import steer
from icadb.lens.edits import Edit

__all__ = ["Edit", "ablate", "editing", "steer", "why"]

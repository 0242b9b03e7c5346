"""The simulation in the SAP appendix: how the criteria behave at the planned size of a run."""

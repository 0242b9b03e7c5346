"""Statistics for four faults that R-hat and the MCMC ESS miss; docs/blind-spots.md defines them.

Each module's `examine` takes a block of finite draws and returns arrays of shape (variable, chain):

- `surprise`: −ln of the chance that a healthy variable shows as much anywhere, or else 0;
- `first` and `last`: the draws concerned, counted from 1;
- whatever else is needed to describe that fault.

They use only comparisons of draws and ratios of their differences, so an exact shift or doubling
of a variable changes no bit of any result.
"""

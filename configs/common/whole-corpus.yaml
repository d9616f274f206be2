# The overlapping methods that form no documents × documents matrix.
extends: overlap.yaml
protocol: {runs: 5}
methods:
  {kokm-poly: null, kokm-rbf-10: null, kokm-rbf-1e8: null, kokm-wsk-subpoly: null, kokm-linear-subpoly: null}

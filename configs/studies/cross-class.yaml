title: λ, the factor on similarities across classes
extends: ../common/chisim-rows.yaml
grid:
  methods.*.cross_class: [0, 0.25, 0.5, 0.75, 1]

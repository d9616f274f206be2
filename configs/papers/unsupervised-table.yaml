title: "Unsupervised χ-Sim: micro-averaged precision of Ward's clustering"
source: Hussain, Bisson and Grimal, ICMLA 2010
unit: fraction
metric: micro_precision
caveats:
  - The word selection and the distance were picked for nearness to the paper.
notes:
  - The paper reports the best share p to prune for each set. Ours is 0.6 for all.
columns:
  - {label: M2, experiment: m2}
  - {label: M5, experiment: m5}
  - {label: M10, experiment: m10}
  - {label: NG1, experiment: ng1}
  - {label: NG2, experiment: ng2}
  - {label: NG3, experiment: ng3}
rows:
  - {label: Cosine, method: cosine, published: ["0.60", "0.63", "0.49", "0.90", "0.60", "0.59"]}
  - {label: LSA, method: lsa, published: ["0.92", "0.87", "0.59", "0.96", "0.82", "0.74"]}
  - {label: χ-Sim, method: chisim, published: ["0.91", "0.96", "0.69", "0.96", "0.92", "0.79"]}
  - {label: "χ-Sim, k=0.8, pruned", method: chisim-pruned, published: ["0.95", "0.97", "0.80", "0.98", "0.94", "0.90"]}
  - {label: "The same, words chosen without labels", method: chisim-pruned-no-labels}

dataset: hardware
protocol: {split: standard, runs: 2}
methods: {cosine: cosine_knn, bayes: naive_bayes}
